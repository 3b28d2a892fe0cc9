package datasets

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
)

// scratch is a temporary file. Where the system allows, it has no name from the start, so that
// even a killed process leaves nothing behind.
type scratch struct {
	*os.File
	named bool
}

func newScratch() (*scratch, error) {
	file, err := os.CreateTemp("", "fuzzygrad-*")
	if err != nil {
		return nil, scratchError(err)
	}
	s := &scratch{file, os.Remove(file.Name()) != nil}
	if s.named {
		runtime.AddCleanup(s, func(abandoned scratch) { _ = abandoned.Close() }, *s)
	}
	return s, nil
}

// Close frees the file. It does nothing to a nil or closed one.
func (s *scratch) Close() error {
	if s == nil {
		return nil
	}
	err := s.File.Close()
	if errors.Is(err, fs.ErrClosed) {
		return nil
	}
	if s.named {
		return errors.Join(err, os.Remove(s.Name()))
	}
	return err
}

func (s *scratch) put(data []byte, at int64) error {
	_, err := s.WriteAt(data, at)
	return scratchError(err)
}

func (s *scratch) get(data []byte, at int64) error {
	_, err := s.ReadAt(data, at)
	return scratchError(err)
}

func scratchError(err error) error {
	if err == nil || errors.Is(err, fs.ErrClosed) {
		return err
	}
	return fmt.Errorf("cannot keep the rows in a temporary file under %s: %w; set TMPDIR to a disk with more room, or raise --memory", os.TempDir(), withoutPath(err))
}

func withoutPath(err error) error {
	if pathErr := new(fs.PathError); errors.As(err, &pathErr) {
		return pathErr.Err
	}
	return err
}

// size writes a number of bytes for people.
func size[T int | int64 | float64](bytes T) string {
	if float64(bytes) >= 1e9 {
		return fmt.Sprintf("%.1f GB", float64(bytes)/1e9)
	}
	return fmt.Sprintf("%.3g MB", float64(bytes)/1e6)
}
