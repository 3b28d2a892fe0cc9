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
	"os"
)

// A checkpoint file is this line, a gob of the header, a learner's state for each unfinished run, a
// gob of the runs, the place of that gob as an int64, and a CRC-32C of it all. Numbers are little-endian.
const (
	checkpointName    = "fuzzygrad checkpoint "
	checkpointVersion = 3
)

// checkpointHeader says whose checkpoint it is. It and storedRun are stored as gobs, which go by the
// names of fields: never rename one.
type checkpointHeader struct {
	Settings map[string]string
	Memory   int64
	// From is the file of the model that the job started from, if any.
	From []byte
	// Layout is the JSON of a datasets.Layout. It is used before the whole file is checked, so it has
	// a checksum of its own.
	Layout    []byte
	LayoutSum uint32
}

// storedRun is one call of descend.
type storedRun struct {
	Name   runName
	Course *course
	// An unfinished run has its learner's state at this place in the file.
	StateStart, StateSize int64
	// taken says that this process has begun the run.
	taken bool
}

// runName tells a run from the job's others. Runs that share a name are taken in order.
type runName struct {
	Phase            Phase
	Purpose, Variant string
	// Rows is a digest of the targets that it trains and validates on.
	Rows string
}

// checkpoint is an open checkpoint file.
type checkpoint struct {
	checkpointHeader
	path   string
	file   *os.File
	size   int64
	format int
	runs   []*storedRun
}

var errDamaged = errors.New("it is damaged")

// openCheckpoint reads only the header.
func openCheckpoint(path string) (_ *checkpoint, err error) {
	c := &checkpoint{path: path}
	if c.file, err = os.Open(path); err != nil {
		return nil, err
	}
	if err := c.readHeader(); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *checkpoint) readHeader() error {
	info, err := c.file.Stat()
	if err != nil {
		return err
	}
	c.size = info.Size()
	r := bufio.NewReader(c.file)
	if _, err := fmt.Fscanf(r, checkpointName+"%d\n", &c.format); err != nil {
		return errors.New("it is not a checkpoint")
	}
	if c.format > checkpointVersion {
		return fmt.Errorf("it is of format %d, which needs a newer fuzzygrad", c.format)
	}
	if c.format < checkpointVersion {
		return c.readOldRecord(r)
	}
	err = gob.NewDecoder(r).Decode(&c.checkpointHeader)
	if err != nil || crc32.Checksum(c.Layout, castagnoli) != c.LayoutSum {
		return errDamaged
	}
	return nil
}

// readRuns checks the whole file, and reads the list of runs.
func (c *checkpoint) readRuns() error {
	end := c.size - crc32.Size
	hash := crc32.New(castagnoli)
	if _, err := io.Copy(hash, io.NewSectionReader(c.file, 0, end)); err != nil {
		return err
	}
	var sum uint32
	if err := c.readNumber(end, &sum); err != nil || sum != hash.Sum32() {
		return errDamaged
	}
	if c.format < checkpointVersion {
		return nil // its runs are in its header
	}
	var start int64
	if err := c.readNumber(end-8, &start); err != nil {
		return err
	}
	return gob.NewDecoder(io.NewSectionReader(c.file, start, end-start)).Decode(&c.runs)
}

func (c *checkpoint) readNumber(at int64, number any) error {
	return binary.Read(io.NewSectionReader(c.file, at, c.size-at), binary.LittleEndian, number)
}

func (c *checkpoint) state(run *storedRun) io.Reader {
	return io.NewSectionReader(c.file, run.StateStart, run.StateSize)
}

func (c *checkpoint) close() {
	if c != nil {
		c.file.Close()
	}
}

// byteCount counts what is written to it.
type byteCount int64

func (n *byteCount) Write(data []byte) (int, error) {
	*n += byteCount(len(data))
	return len(data), nil
}

// writeCheckpoint asks writeState for the state of each unfinished run.
func writeCheckpoint(file io.Writer, header checkpointHeader, runs []*storedRun,
	writeState func(*storedRun, io.Writer) error) error {
	var written byteCount
	hash := crc32.New(castagnoli)
	buffer := bufio.NewWriter(io.MultiWriter(file, hash))
	w := io.MultiWriter(buffer, &written)
	fmt.Fprintf(w, checkpointName+"%d\n", checkpointVersion)
	if err := gob.NewEncoder(w).Encode(header); err != nil {
		return err
	}
	listed := make([]storedRun, len(runs))
	for i, run := range runs {
		start := written
		if !run.Course.Over {
			if err := writeState(run, w); err != nil {
				return err
			}
		}
		listed[i] = storedRun{Name: run.Name, Course: run.Course, StateStart: int64(start), StateSize: int64(written - start)}
	}
	start := int64(written)
	err := cmp.Or(gob.NewEncoder(w).Encode(listed), binary.Write(w, binary.LittleEndian, start), buffer.Flush())
	if err != nil {
		return err
	}
	return binary.Write(file, binary.LittleEndian, hash.Sum32())
}
