package datasets

import (
	"errors"
	"fmt"
	"slices"
)

// ReadFiles reads files as one table. Memory is the job's whole budget in bytes, or 0 for no limit.
func ReadFiles(patterns []string, _ int64) (*Table, error) {
	if len(patterns) != 1 {
		return nil, errors.New("give one data file")
	}
	return ReadFile(patterns[0])
}

// Close frees the table's temporary file, if it has one.
func (*Table) Close() error { return nil }

func (d *Data) spool(l *labelled, memory int64) error {
	width := int64(4 * (d.Schema.Features() + d.Schema.Width()))
	if memory == 0 || int64(len(l.rows))*width <= memory/3 {
		return nil
	}
	file, err := newScratch()
	if err != nil {
		return err
	}
	all := l.encode(indexed(d.Schema))
	d.Spool = &Spool{file, d.Train, d.Schema, all.Weights != nil}
	sample, kept := min(d.Train, int(max(memory/8/width, 1))), []int(nil)
	for i := range sample {
		kept = append(kept, l.rows[i*d.Train/sample])
	}
	l.rows, d.Train = slices.Concat(kept, l.rows[d.Train:]), sample
	d.Notes = append(d.Notes, fmt.Sprintf("the training rows stream from a temporary file, as they exceed a third of the %s of memory", size(memory)))
	return d.Spool.transfer(file.put, all.Slice(0, d.Spool.rows), 0)
}
