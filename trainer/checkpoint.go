package trainer

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A checkpoint file is this line, a gob of the journal's record, the running learner's state if it
// has one, and a little-endian CRC-32C of all that.
const (
	checkpointName    = "fuzzygrad checkpoint "
	checkpointVersion = 2
)

// record is what a checkpoint says of a job.
type record struct {
	Settings map[string]string
	Memory   int64
	// Began is the format that the job began under, and goes on by. Format 1 left it 0.
	Began int
	// Courses has one for each call of descend so far. If the last is not over, a learner's state follows.
	Courses []*course
}

// journal saves a job, and resumes it. A recipe is deterministic, so a resumed job simply runs it
// again, and each call of descend takes up its course from the checkpoint. So a change to the calls
// that a recipe makes needs a new format, and a way to make the old calls for the old one.
type journal struct {
	record
	// name is the first choice for the file, and path the file that is known to be this job's.
	name, path string
	every      time.Duration
	readOnly   bool
	saved      time.Time
	// current says that the file holds all the progress so far.
	current bool

	// stored is the courses of a checkpoint that have yet to be taken up, and state the rest of its file.
	stored []*course
	state  io.Reader
	file   *os.File
}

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
		if n, _ := strconv.Atoi(strings.TrimPrefix(suffix, ".")); found && (suffix == "" || n > 1 && suffix[0] == '.') {
			paths = append(paths, name+suffix)
		}
	}
	return paths
}

// CheckpointMemory returns the memory budget of the job that left a checkpoint, or 0. A job whose
// rows are spooled resumes only under the same budget.
func CheckpointMemory(name string) int64 {
	stored, _ := firstRecord(name)
	return stored.Memory
}

func firstRecord(name string) (stored record, found bool) {
	for _, path := range checkpoints(name) {
		var j journal
		stored, err := j.read(path)
		if j.close(); err == nil {
			return stored, true
		}
	}
	return record{}, false
}

func (r record) ofFormat1() bool { return r.Began == 0 }

// open finds this job's checkpoint. Resuming is refused if there are only other jobs'.
func (j *journal) open(resume bool) (start Start, refusal error) {
	for _, path := range checkpoints(j.name) {
		stored, err := j.read(path)
		if err == nil {
			err = differences(stored.Settings, j.Settings)
		}
		if err != nil || !resume {
			j.close()
		}
		if err != nil {
			if resume && refusal == nil {
				refusal = fmt.Errorf("cannot resume from %s: %w; to start afresh, leave out --resume", path, err)
			}
			continue
		}
		if j.path, start.Checkpoint = path, path; resume {
			j.stored, j.Began, j.current = stored.Courses, stored.Began, true
		}
		for _, c := range j.stored {
			start.FirstStep += c.Step
		}
		return start, nil
	}
	return start, refusal
}

func (j *journal) read(path string) (stored record, err error) {
	if j.file, err = os.Open(path); err != nil {
		return stored, err
	}
	info, err := j.file.Stat()
	if err != nil {
		return stored, err
	}
	body := max(0, info.Size()-crc32.Size)
	reader := bufio.NewReader(io.NewSectionReader(j.file, 0, body))
	var version int
	if _, err := fmt.Fscanf(reader, checkpointName+"%d\n", &version); err != nil {
		return stored, errors.New("it is not a checkpoint")
	}
	if version > checkpointVersion {
		return stored, fmt.Errorf("it is of format %d, which needs a newer fuzzygrad", version)
	}
	hash, sum := crc32.New(castagnoli), uint32(0)
	if _, err := io.CopyN(hash, j.file, body); err != nil {
		return stored, err
	}
	if err := binary.Read(j.file, binary.LittleEndian, &sum); err != nil || sum != hash.Sum32() {
		return stored, errors.New("it is damaged")
	}
	j.state = reader
	return stored, gob.NewDecoder(reader).Decode(&stored)
}

// differences names the settings that changed. The rows are named only if nothing else is, since
// other changes move them.
func differences(then, now map[string]string) error {
	var changed, rows []string
	for _, name := range slices.Sorted(maps.Keys(now)) {
		if before := cmp.Or(then[name], notGiven); before != now[name] {
			text := fmt.Sprintf("%s (then %s, now %s)", name, before, now[name])
			if strings.HasSuffix(name, " rows") {
				rows = append(rows, text)
			} else {
				changed = append(changed, text)
			}
		}
	}
	if changed == nil {
		changed = rows
	}
	if changed == nil {
		return nil
	}
	return fmt.Errorf("this job differs in %s", strings.Join(changed, " and "))
}

func (j *journal) close() {
	if j.file != nil {
		j.file.Close()
		j.file = nil
	}
}

// begin returns the course of the next call of descend, with the learner at its step.
func (j *journal) begin(learner learner) (*course, error) {
	c := new(course)
	if len(j.stored) > 0 {
		c, j.stored = j.stored[0], j.stored[1:]
		if !c.Over && c.Step > 0 {
			if err := learner.readState(j.state); err != nil {
				return nil, fmt.Errorf("cannot resume from %s: %w", j.path, err)
			}
		}
	}
	if len(j.stored) == 0 {
		j.close()
	}
	if j.name != "" {
		j.Courses = append(j.Courses, c)
	}
	return c, nil
}

// replaying says that the job has yet to reach the place where it stopped.
func (j *journal) replaying() bool { return len(j.stored) > 0 }

// pause saves the job if that is due or it is stopping, and returns the cause of the stop. The
// learner is nil between runs.
func (j *journal) pause(learner learner, stop error) error {
	due := stop != nil || j.every > 0 && time.Since(j.saved) >= j.every
	// Until every stored course is taken up, the file knows more than this job does.
	if j.current = j.replaying(); !due || j.name == "" || j.readOnly || j.current {
		return stop
	}
	if err := j.save(learner); err != nil {
		j.current = true // trying again would not help
		return fmt.Errorf("saving the checkpoint: %w", err)
	}
	j.saved, j.current = time.Now(), stop != nil
	return stop
}

// save replaces the file atomically. Its temporary name is fixed, so that kills leave no litter.
func (j *journal) save(learner learner) error {
	for n := 1; j.path == ""; n++ {
		if _, err := os.Lstat(numbered(j.name, n)); err != nil {
			j.path = numbered(j.name, n)
		}
	}
	temporary := j.path + ".tmp"
	file, err := os.Create(temporary)
	if err != nil {
		return err
	}
	if err = cmp.Or(j.write(file, learner), file.Sync(), file.Close()); err == nil {
		err = os.Rename(temporary, j.path)
	}
	if err != nil {
		os.Remove(temporary)
	}
	return err
}

func (j *journal) write(file io.Writer, learner learner) error {
	hash, saved := crc32.New(castagnoli), j.record
	w := bufio.NewWriter(io.MultiWriter(file, hash))
	if last := len(saved.Courses) - 1; last >= 0 && !saved.Courses[last].Over && learner == nil {
		saved.Courses = saved.Courses[:last]
	}
	fmt.Fprintf(w, checkpointName+"%d\n", checkpointVersion)
	err := gob.NewEncoder(w).Encode(saved)
	if err == nil && learner != nil {
		err = learner.writeState(w)
	}
	if err = cmp.Or(err, w.Flush()); err != nil {
		return err
	}
	return binary.Write(file, binary.LittleEndian, hash.Sum32())
}
