package trainer

import (
	"cmp"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/mpi"
	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// memory is the job's budget in bytes.
func (j *job) memory() int64 { return j.memoryOn(j.device) }

func (j *job) memoryOn(device kernels.Device) int64 {
	const unknown = 1 << 50
	return min(cmp.Or(j.Memory, unknown), cmp.Or(device.Memory(), unknown))
}

// shareBudget gives every rank the least of their budgets, so that they split batches alike.
func (j *job) shareBudget() (err error) {
	j.Memory, err = mpi.Least(j.Ranks, j.memory())
	return err
}

// checkMemory refuses something that needs more than the budget.
func (j *job) checkMemory(what string, bytes float64, remedy string) error {
	return j.checkMemoryOn(j.device, what, bytes, remedy)
}

func (j *job) checkMemoryOn(device kernels.Device, what string, bytes float64, remedy string) error {
	if budget := j.memoryOn(device); bytes > float64(budget) {
		size := func(bytes float64) string { return humanize.SIWithDigits(bytes, 2, "B") }
		return fmt.Errorf("%s needs %s of memory, and the budget on %s is %s: %s",
			what, size(bytes), device.Name(), size(float64(budget)), remedy)
	}
	return nil
}

// A run's rows stay on the device if they fit in half of what the model leaves. Otherwise a window
// takes an eighth, since it is there two or three times. A batch's own nodes get a quarter.
const residentShare, windowShare, batchShare = 2, 8, 4

// trainingCopies is the number of times that training holds a model's parameters: themselves, their
// gradient, two moments, and a copy to keep.
const trainingCopies = 5

func (n network) trainingBytes() int64 { return 4 * trainingCopies * int64(n.size()) }

// fitInMemory decides whether the rows are streamed, and how a batch is split among the ranks and
// into parts. It sets the descent's rows, feed and partRows.
func (d *descent) fitInMemory(j *job, n network) (split graph.Split, err error) {
	model, rowBytes := n.trainingBytes(), 4*int64(rowValues(d.rows))
	var from source
	like, encode := datasets.Rows{}, n.encode
	if encode != nil && j.data != nil && j.data.Spool != nil {
		from, like, j.streamed = j.data.Spool, j.data.Rows, true
	}
	rowBytes = max(rowBytes, 4*int64(rowValues(like)))
	what, least := fmt.Sprintf("a model of %d parameters", n.size()), float64(model+windowShare*rowBytes)
	if err := j.checkMemoryOn(d.device, what, least, "make it smaller, or raise --memory"); err != nil {
		return split, err
	}
	room, rows := j.memoryOn(d.device)-model, d.rows.N
	if from == nil && int64(rows)*rowBytes > room/residentShare {
		from, like, encode = heldRows{d.rows}, d.rows, asTheyAre
	}
	if from != nil {
		const enoughBytes = 1 << 30 // larger windows would mix no better, and take longer to start
		rows = max(1, min(int(min(room/windowShare, enoughBytes)/rowBytes), from.Len()))
		d.budget.batch = min(d.budget.batch, from.Len())
	} else {
		d.budget.batch = min(d.budget.batch, rows)
	}

	perRow, err := d.bytesPerBatchRow(n)
	if err != nil {
		return split, err
	}
	split = d.splitBatch(j, max(1, int(room/batchShare/perRow)), rows)
	if from == nil {
		return split, nil
	}
	// No part may straddle two windows.
	unit := d.budget.batch
	if unit > rows {
		unit = d.partRows
	}
	d.rows = blankRows(d.rows, rows/unit*unit)
	d.feed = newFeed(from, blankRows(like, d.rows.N), encode, j.Seed)
	split.Pass = d.loadWindow
	j.note("The rows do not fit in the memory budget, so they are streamed.")
	return split, nil
}

func asTheyAre(rows datasets.Rows) datasets.Rows { return rows }

func (d *descent) bytesPerBatchRow(n network) (int64, error) {
	one, err := newRowNodes(n.graph, "one", d.rows.Slice(0, 1)).batch(1)
	if err != nil {
		return 0, err
	}
	cost, err := n.cost(one, true)
	if err != nil {
		return 0, err
	}
	bytes, err := graph.BatchBytes(cost)
	return max(1, bytes), err
}

// splitBatch shares the batch among the ranks, and each share among equal parts if it has more rows
// than a part may or the batch has more than are on the device. It sets the rows in a part.
func (d *descent) splitBatch(j *job, mostInPart, onDevice int) (split graph.Split) {
	ranks, rank, batch := 1, 0, d.budget.batch
	if j.Ranks != nil {
		ranks, rank, split.Sum = j.Ranks.Size(), j.Ranks.Rank(), j.Ranks.Sum
	}
	parts := ceilDiv(ceilDiv(batch, ranks), min(mostInPart, onDevice))
	if (parts > 1 || batch > onDevice) && batch >= ranks {
		if parts, d.budget.batch = equalParts(batch, ranks, parts); d.budget.batch != batch {
			j.note(fmt.Sprintf("The batch is %d rows, not %d, so that it splits into equal parts.", d.budget.batch, batch))
		}
		batch = d.budget.batch
		j.note(fmt.Sprintf("A batch of %d rows does not fit in the memory budget, so it is split into %d parts.", batch, parts*ranks))
	}
	if d.partRows = batch; parts*ranks == 1 {
		return graph.Split{}
	}
	split.Rows, split.First, split.Parts = batch, rank*batch/ranks, parts
	if d.partRows = ((rank+1)*batch/ranks - split.First) / parts; d.partRows == 0 {
		d.partRows, split.First, split.Parts = 1, 1, 0
	}
	return split
}

// equalParts returns a number of parts for each rank, from least on, that divides the batch. If
// none near does, it trims the batch.
func equalParts(batch, ranks, least int) (parts, rows int) {
	for parts = least; parts <= 4*least; parts++ {
		if batch%(parts*ranks) == 0 {
			return parts, batch
		}
	}
	least = min(least, batch/ranks)
	return least, batch - batch%(least*ranks)
}
