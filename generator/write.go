package generator

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/predicategen/predicate-gen/generator/internal/outdir"
)

// Write makes the files on disk match a result, and touches only those that
// differ. It replaces none until it has staged them all, and each atomically.
// It refuses if another program has changed one since Generate read it.
// It also removes the temporary files that a killed run left.
func Write(ctx context.Context, result *Result) error {
	if result.Failed() {
		return errors.New("nothing was written, because generation failed")
	}
	leftovers := result.leftovers()
	if len(result.stale()) == 0 && len(leftovers) == 0 {
		return nil
	}
	unlock, err := lock(ctx)
	if err != nil {
		return fmt.Errorf("cannot take the lock that keeps two runs from writing at once: %w", err)
	}
	defer unlock()

	var s stage
	defer s.cleanUp()
	// A run that was alive when these were seen has renamed its own before it let go of the lock.
	for _, path := range leftovers {
		if os.Remove(path) != nil {
			continue
		}
		dir := filepath.Dir(path)
		if copies := filepath.Dir(dir); slices.Contains(result.outputDirs, dir) {
			s.dirs = append(s.dirs, dir)
		} else if filepath.Base(copies) == outdir.CopyDir && slices.Contains(result.outputDirs, filepath.Dir(copies)) {
			s.dirs = append(s.dirs, dir, copies, filepath.Dir(copies))
		}
	}
	for _, file := range result.Files {
		current, err := readIfExists(file.Path)
		switch {
		case err != nil:
		case sameText(current, file.Content):
		case !sameText(current, file.previous):
			return fmt.Errorf("%s changed during this run, so nothing was written; run again", result.relative(file.Path))
		default:
			err = s.add(file)
		}
		if err != nil {
			return fmt.Errorf("cannot write %s: %w; nothing was written", result.relative(file.Path), cause(err))
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	for _, file := range s.files {
		if err := file.commit(); err != nil {
			return fmt.Errorf("cannot replace %s: %w; the output is incomplete until you run again", result.relative(file.Path), cause(err))
		}
	}
	return nil
}

// lock waits until no other run of this user is writing. The lock file is outside
// the repository, so that it can stay, and is held only for the moment of writing.
func lock(ctx context.Context) (unlock func(), err error) {
	paths := []string{filepath.Join(os.TempDir(), fmt.Sprintf("predicate-gen-%d.lock", os.Getuid()))}
	if cache, err := os.UserCacheDir(); err == nil && os.MkdirAll(cache, 0o700) == nil {
		paths = slices.Insert(paths, 0, filepath.Join(cache, "predicate-gen.lock"))
	}
	for _, path := range paths {
		file := flock.New(path)
		if _, err = file.TryLockContext(ctx, 10*time.Millisecond); err == nil {
			return func() { _ = file.Unlock() }, nil // The end of the process unlocks it too.
		}
	}
	return nil, err
}

// stage holds new content beside the files that it will replace.
type stage struct {
	files []stagedFile
	// dirs lists the directories to remove if they end up empty.
	dirs []string
}

type stagedFile struct {
	File
	temporary string
}

// add stages a file. For one that should go, that proves its directory writable.
func (s *stage) add(file File) error {
	dir := filepath.Dir(file.Path)
	existing, statErr := os.Stat(file.Path)
	if file.Content == nil {
		if parent := filepath.Dir(dir); filepath.Base(parent) == outdir.CopyDir && outdir.IsCopy(file.previous) {
			s.dirs = append(s.dirs, parent)
		}
		s.dirs = append(s.dirs, dir)
	} else if statErr == nil {
		if target, err := filepath.EvalSymlinks(file.Path); err == nil {
			file.Path, dir = target, filepath.Dir(target)
		}
	}
	if err := s.makeDir(dir); err != nil {
		return err
	}
	temporary := filepath.Join(dir, temporaryName())
	s.files = append(s.files, stagedFile{file, temporary})
	if err := os.WriteFile(temporary, file.Content, 0o666); err != nil {
		return err
	}
	if statErr == nil {
		return os.Chmod(temporary, existing.Mode().Perm())
	}
	return nil
}

func (s *stage) makeDir(dir string) error {
	if isDir(dir) || filepath.Dir(dir) == dir {
		return nil
	}
	if err := s.makeDir(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	s.dirs = append(s.dirs, dir)
	return nil
}

func (f stagedFile) commit() error {
	if f.Content == nil {
		return os.Remove(f.Path)
	}
	return os.Rename(f.temporary, f.Path)
}

// cleanUp ignores errors: a committed file has no temporary, and a directory that is in use cannot be removed.
func (s *stage) cleanUp() {
	for _, file := range s.files {
		_ = os.Remove(file.temporary)
	}
	slices.Sort(s.dirs) // A directory then comes before those in it.
	for _, dir := range slices.Backward(slices.Compact(s.dirs)) {
		// Remove would take a link to a directory, however full that is.
		if info, err := os.Lstat(dir); err == nil && info.IsDir() {
			_ = os.Remove(dir)
		}
	}
}

// readIfExists returns nil only if there is no such file.
func readIfExists(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, err
}

// cause strips the operation and the path from a file system error, for a message that names the file itself.
func cause(err error) error {
	if inner := errors.Unwrap(err); inner != nil {
		return inner
	}
	return err
}
