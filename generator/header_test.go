package generator

import (
	"strings"
	"testing"
)

func TestFormatHeader(t *testing.T) {
	for name, test := range map[string]struct{ content, year, want, wantErr string }{
		"empty":             {content: " \n\n"},
		"line comments":     {content: "// A\n//\n// B\n", want: "// A\n//\n// B"},
		"block":             {content: "\n/*\nA\n*/\n\n", want: "/*\nA\n*/"},
		"plain":             {content: "\n  A\n\n\nB */\n", want: "//   A\n//\n//\n// B */"},
		"BOM and CRLF":      {content: "\uFEFF/*\r\nA \r\n*/\r\n", want: "/*\nA\n*/"},
		"CR":                {content: "A\rB\r", want: "// A\n// B"},
		"UTF-16":            {content: "\xff\xfe\xa9\x00\r\x00\n\x00", want: "// ©"},
		"big-endian UTF-16": {content: "\xfe\xff\x00\xa9", want: "// ©"},
		"year":              {content: "YEAR, not YEARS", year: "2020-2031", want: "// 2020-2031, not YEARS"},
		"no year":           {content: "YEAR", wantErr: "pass --year"},
		"bad year":          {content: "/* YEAR */", year: "*/", wantErr: "is not a year"},
		"Latin-1":           {content: "\xa9 A", wantErr: "not UTF-8"},
		"code":              {content: "// A\npackage a", wantErr: `"package" outside`},
		"unclosed":          {content: "/* A", wantErr: "no */"},
	} {
		got, err := formatHeader([]byte(test.content), test.year)
		switch {
		case test.wantErr != "" && (err == nil || !strings.Contains(err.Error(), test.wantErr)):
			t.Errorf("%s: got error %v, want one with %q", name, err, test.wantErr)
		case test.wantErr == "" && (err != nil || got != test.want):
			t.Errorf("%s: got %q, %v; want %q", name, got, err, test.want)
		}
	}
}
