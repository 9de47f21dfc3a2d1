package generator

import (
	"cmp"
	"errors"
	"fmt"
	"go/scanner"
	"go/token"
	"os"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"

	"github.com/predicategen/predicate-gen/generator/internal/outdir"
)

var (
	yearWord  = regexp.MustCompile(`\bYEAR\b`)
	yearValue = regexp.MustCompile(`^\d{4}((-|, ?)\d{4})*$`)
)

// readHeader returns a header file as Go comments, with no line end after the last.
func readHeader(path, year string) (string, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("cannot read the header file: %w", cause(err))
	}
	return formatHeader(content, year)
}

func formatHeader(content []byte, year string) (string, error) {
	// Windows PowerShell saves UTF-16. Without a byte order mark, this fails and the content stays.
	if decoded, err := textunicode.UTF16(textunicode.LittleEndian, textunicode.ExpectBOM).NewDecoder().Bytes(content); err == nil {
		content = decoded
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\uFEFF", "").Replace(string(content))
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return "", errors.New("the header file is not UTF-8 text; save it as UTF-8")
	}
	switch {
	case !yearWord.MatchString(text):
	case year == "":
		return "", errors.New("the header has the word YEAR; pass --year, since a year from the clock would make --check fail each January")
	case !yearValue.MatchString(year):
		return "", fmt.Errorf("--year %q is not a year; write it like 2026 or 2024-2026", year)
	}

	var lines []string
	for line := range strings.Lines(yearWord.ReplaceAllLiteralString(text, year)) {
		lines = append(lines, strings.TrimRightFunc(line, unicode.IsSpace))
	}
	text = strings.Trim(strings.Join(lines, "\n"), "\n")
	if trimmed := strings.TrimSpace(text); trimmed == "" || strings.HasPrefix(trimmed, "//") || strings.HasPrefix(trimmed, "/*") {
		return trimmed, checkComments(trimmed)
	}
	lines = strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace("// " + line)
	}
	return strings.Join(lines, "\n"), nil
}

// checkComments makes sure that a header is nothing but comments, and leaves our stamp visible to the next run.
func checkComments(text string) error {
	const advice = "make all of it Go comments, or all of it plain text"
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(text)), []byte(text), nil, 0)
	if _, next, literal := s.Scan(); next != token.EOF {
		return fmt.Errorf("the header starts as a comment, but has %q outside one; %s", cmp.Or(literal, next.String()), advice)
	}
	if s.ErrorCount > 0 || !outdir.IsOurs([]byte(text+"\n\n// "+outdir.Stamp)) {
		return errors.New("the header has a /* with no */ after it; " + advice)
	}
	return nil
}
