package fuzzy

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Save writes the model to path as WriteFile does, replacing any file there.
func (m *Model) Save(path string) error { return StreamFile(path, m.write) }

// SaveNew is Save that never replaces a file, even one that appears meanwhile. If model.json is
// taken it tries model-2.json, model-3.json and so on. It returns the path that it wrote.
func (m *Model) SaveNew(path string) (string, error) {
	draft, err := writeDraft(path, m.write)
	if err != nil {
		return "", cannotWrite(path, err)
	}
	defer os.Remove(draft)
	extension := filepath.Ext(path)
	for name, n := path, 2; ; n++ {
		if err := publishNew(draft, name); err == nil {
			syncFolder(name)
			return name, nil
		} else if !errors.Is(err, fs.ErrExist) {
			return "", cannotWrite(name, err)
		}
		name = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(path, extension), n, extension)
	}
}

// publishNew gives a draft the name, unless that is taken.
func publishNew(draft, name string) error {
	if err := os.Link(draft, name); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	// Some file systems have no hard links: claim the name, then replace the claim.
	claim, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	claim.Close()
	return os.Rename(draft, name)
}

// CheckWritable says why Save could not write to path, without touching a file that is there.
func CheckWritable(path string) error {
	target, existing, err := resolve(path)
	if err != nil || isStream(existing) {
		return cannotWrite(path, err)
	}
	draft, err := writeDraft(target, writing(nil))
	if err == nil {
		err = os.Remove(draft)
	}
	return cannotWrite(path, err)
}

// WriteFile writes a file atomically: after a failure or a crash, path holds either its old
// contents or the new. It follows a symbolic link, and a replaced file keeps its permissions.
func WriteFile(path string, data []byte) error { return StreamFile(path, writing(data)) }

// StreamFile is WriteFile for contents that a function writes.
func StreamFile(path string, write func(io.Writer) error) error {
	return cannotWrite(path, replace(path, write))
}

// RemoveDrafts removes the temporary files of writes to path that a crash cut short. No other
// process may be writing to it.
func RemoveDrafts(path string) {
	entries, _ := os.ReadDir(filepath.Dir(path)) // a folder that cannot be read shows none
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), draftPrefix(path)) {
			os.Remove(filepath.Join(filepath.Dir(path), entry.Name()))
		}
	}
}

// draftPrefix has a digest of the name, which may itself be as long as a name can be.
func draftPrefix(path string) string {
	return fmt.Sprintf(".fuzzygrad-%08x-", crc32.ChecksumIEEE([]byte(filepath.Base(path))))
}

func writing(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

func replace(path string, write func(io.Writer) error) error {
	target, existing, err := resolve(path)
	if err != nil {
		return err
	}
	if isStream(existing) {
		stream, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return cmp.Or(write(stream), stream.Close())
	}
	draft, err := writeDraft(target, write)
	if err != nil {
		return err
	}
	defer os.Remove(draft)
	if existing != nil {
		_ = os.Chmod(draft, existing.Mode().Perm()) // not every file system has permissions
	}
	if err := os.Rename(draft, target); err != nil {
		return err
	}
	syncFolder(target)
	return nil
}

// resolve follows symbolic links, and describes the file at the end if there is one.
func resolve(path string) (string, fs.FileInfo, error) {
	existing, err := os.Stat(path)
	switch {
	case path == "":
		return "", nil, errors.New("the file name is empty")
	case errors.Is(err, fs.ErrNotExist):
		return path, nil, nil
	case err != nil || isStream(existing):
		return path, existing, err
	case existing.IsDir():
		return "", nil, errors.New("it is a folder; name a file in it")
	}
	target, err := filepath.EvalSymlinks(path)
	return target, existing, err
}

// isStream reports a pipe or a device, which must be written to and not replaced.
func isStream(file fs.FileInfo) bool { return file != nil && !file.IsDir() && !file.Mode().IsRegular() }

// writeDraft puts the contents on disk in a new hidden file beside path, and returns its name.
func writeDraft(path string, write func(io.Writer) error) (string, error) {
	folder := filepath.Dir(path)
	name := filepath.Join(folder, draftPrefix(path)+rand.Text()+".tmp")
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("the folder %s does not exist; create it first", folder)
	} else if err != nil {
		return "", err
	}
	if err := errors.Join(write(file), file.Sync(), file.Close()); err != nil {
		os.Remove(name)
		return "", err
	}
	return name, nil
}

// syncFolder makes a new name survive a crash, on the systems that can sync a folder.
func syncFolder(path string) {
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_ = folder.Sync()
		folder.Close()
	}
}

func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", path, withoutPath(err))
}
