package trainer

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gofrs/flock"
)

// Jobs that want the same name for their checkpoints get NAME, NAME.2, NAME.3 and so on. A job
// holds a lock on its name for as long as it runs.

func numbered(name string, n int) string {
	if n == 1 {
		return name
	}
	return name + "." + strconv.Itoa(n)
}

// checkpoints lists the files of that name, numbered or not.
func checkpoints(name string) (paths []string) {
	entries, _ := os.ReadDir(filepath.Dir(name)) // a folder that cannot be read holds none
	for _, entry := range entries {
		suffix, found := strings.CutPrefix(entry.Name(), filepath.Base(name))
		n, _ := strconv.Atoi(strings.TrimPrefix(suffix, "."))
		if found && (suffix == "" || n > 1 && suffix[0] == '.') {
			paths = append(paths, name+suffix)
		}
	}
	return paths
}

// reservation is a name that no other running job uses.
type reservation struct {
	path string
	lock *flock.Flock
}

// The lock is a file of its own, since each save replaces the checkpoint.
func lockPath(path string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".lock")
}

// reserve returns nil if a running job has the name. Where the file system cannot lock, any name is free.
func reserve(path string) *reservation {
	for {
		lock := flock.New(lockPath(path), flock.SetPermissions(0o666))
		locked, err := lock.TryLock()
		if err == nil && !locked {
			return nil
		}
		if err != nil || isInPlace(lock) {
			return &reservation{path, lock}
		}
		lock.Close()
	}
}

// isInPlace is false if the lock's last holder removed the file while it was being locked.
func isInPlace(lock *flock.Flock) bool {
	held, err := lock.Stat()
	if err != nil {
		return true
	}
	named, err := os.Stat(lock.Path())
	return err == nil && os.SameFile(held, named)
}

// reserveUnused takes the first name that has neither a file nor a running job.
func reserveUnused(name string) *reservation {
	for n := 1; ; n++ {
		path := numbered(name, n)
		if exists(path) {
			continue
		}
		r := reserve(path)
		if r != nil && !exists(path) { // a job may have saved and ended meanwhile
			return r
		}
		r.release()
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (r *reservation) release() {
	if r != nil {
		os.Remove(r.lock.Path())
		r.lock.Close()
	}
}

// inUse says whether a running job has the name.
func inUse(path string) bool {
	lock := flock.New(lockPath(path), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	locked, err := lock.TryRLock()
	return err == nil && !locked
}
