package datasets

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
)

func cannotRead(name string, err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("cannot read %s: the file is cut short", name)
	}
	return fmt.Errorf("cannot read %s: %w", name, withoutPath(err))
}

// expandPatterns replaces each glob by its files, in alphabetical order. A file's name is no glob.
func expandPatterns(patterns []string) (paths []string, err error) {
	for _, pattern := range patterns {
		matches := []string{pattern}
		if _, err := os.Stat(pattern); err != nil && strings.ContainsAny(pattern, "*?[") {
			if matches, _ = filepath.Glob(pattern); len(matches) == 0 {
				return nil, fmt.Errorf("no file matches %s", pattern)
			}
		}
		paths = append(paths, matches...)
	}
	if len(paths) == 0 {
		return nil, errors.New("give a data file")
	}
	seen := map[string]bool{}
	for _, path := range paths {
		if seen[filepath.Clean(path)] {
			return nil, fmt.Errorf("%s is given twice; name each file once", path)
		}
		seen[filepath.Clean(path)] = true
	}
	return paths, nil
}

func openPath(path string, given hints) (*source, error) {
	if path == "-" {
		return openSource(os.Stdin, "stdin", given)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, cannotRead(path, err)
	}
	s, err := openSource(file, path, given)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	s.closers = slices.Insert(s.closers, 0, io.Closer(file))
	return s, nil
}

// binaryFormats are known by how their files begin, since the standard input has no name.
var binaryFormats = []struct {
	magic string
	open  func(file *io.SectionReader, name string, given hints) (*source, error)
}{{"PAR1", openParquet}, {"\x93NUMPY", openNumPy}, {"PK\x03\x04", openWorkbook}}

// openSource reads the start of a file of any format.
func openSource(r io.Reader, name string, given hints) (*source, error) {
	if err := given.Check(); err != nil {
		return nil, err
	}
	s, err := openFormat(r, name, given)
	if err != nil {
		return nil, err
	}
	if err := s.rename(given.Dialect); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func openFormat(r io.Reader, name string, given hints) (*source, error) {
	buffered := bufio.NewReader(r)
	start, err := buffered.Peek(8)
	if bytes.HasPrefix(start, []byte("\x1f\x8b")) {
		u := &unpacker{file: buffered}
		if u.unpacking, err = gzip.NewReader(readerFunc(u.readPacked)); err != nil {
			return nil, cannotRead(name, err)
		}
		r, buffered = u, bufio.NewReader(u)
		start, err = buffered.Peek(8)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, cannotRead(name, err)
	}
	if bytes.HasPrefix(start, []byte("\xd0\xcf\x11\xe0")) {
		return nil, fmt.Errorf("%s is an old .xls workbook, or has a password; save it as .xlsx without one, or as CSV", name)
	}
	for _, format := range binaryFormats {
		// A header may begin with a column named PAR1, but Parquet goes on with a control character.
		if !bytes.HasPrefix(start, []byte(format.magic)) || !bytes.ContainsFunc(start, func(r rune) bool { return r < '\t' || r > '\r' && r < ' ' }) {
			continue
		}
		file, copied, err := randomAccess(r, buffered)
		if err != nil {
			return nil, errors.Join(cannotRead(name, err), copied.Close())
		}
		var s *source
		if err := guard(name, func() (err error) { s, err = format.open(file, name, given); return err }); err != nil {
			return nil, errors.Join(err, copied.Close())
		}
		s.closers = slices.Insert(s.closers, 0, io.Closer(copied))
		return s, nil
	}
	return openText(buffered, name, given)
}

// randomAccess serves a file as it is, and a stream through a temporary copy.
func randomAccess(r io.Reader, buffered *bufio.Reader) (_ *io.SectionReader, copied *scratch, err error) {
	if file, ok := r.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return io.NewSectionReader(file, 0, info.Size()), nil, nil
		}
	}
	if copied, err = newScratch(); err != nil {
		return nil, nil, err
	}
	length, err := io.Copy(copied, buffered)
	return io.NewSectionReader(copied, 0, length), copied, err
}

// guard makes an error of a panic, with which the formats' libraries meet some damaged files.
func guard(name string, read func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("cannot read %s: the file is damaged (%v)", name, cause)
		}
	}()
	return read()
}

// unpacker reads gzip, within the limit on unpacking.
type unpacker struct {
	file, unpacking  io.Reader
	packed, unpacked int64
}

type readerFunc func([]byte) (int, error)

func (read readerFunc) Read(into []byte) (int, error) { return read(into) }

func (u *unpacker) readPacked(into []byte) (int, error) {
	n, err := u.file.Read(into)
	u.packed += int64(n)
	return n, err
}

func (u *unpacker) Read(into []byte) (int, error) {
	if err := checkUnpacking(u.packed, float64(u.unpacked)); err != nil {
		return 0, err
	}
	n, err := u.unpacking.Read(into)
	u.unpacked += int64(n)
	return n, err
}

// rowsPerChunk is for the formats that have no lines.
func rowsPerChunk(columns int) int { return max(1<<15/columns, min(128, 1<<20/columns)) }

// finishRows completes a chunk of such a format, whose columns are filled.
func (c *chunk) finishRows(first, rows int, spell func(row, column int) string) {
	c.rowsBefore, c.rows = first, rows
	for r := 0; len(c.keep) > 0 && r < rows; r++ {
		for _, i := range c.keep {
			c.kept = append(c.kept, spell(r, i))
		}
	}
}
