package trainer

import (
	"cmp"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
)

// memory is the job's budget in bytes.
func (j *job) memory() int64 {
	const unknown = 1 << 50
	return min(cmp.Or(j.Memory, unknown), cmp.Or(j.device.Memory(), unknown))
}

// checkMemory refuses something that needs more than the budget.
func (j *job) checkMemory(what string, bytes float64, remedy string) error {
	if budget := j.memory(); bytes > float64(budget) {
		return fmt.Errorf("%s needs %s of memory, and the budget on %s is %s: %s",
			what, humanize.SIWithDigits(bytes, 1, "B"), j.device.Name(), humanize.Bytes(uint64(budget)), remedy)
	}
	return nil
}

// A run's rows stay on the device if they fit in half of what the model leaves. Otherwise a window
// takes an eighth, since it is there two or three times. A batch's own nodes get a quarter.
const residentShare, windowShare, batchShare = 2, 8, 4

// placeRows streams the rows if they are spooled or do not fit. It returns the memory that the model leaves.
func (d *descent) placeRows(j *job, n network) (room int64, err error) {
	spooled := j.data != nil && j.data.Spool != nil && n.encode != nil
	if !spooled {
		d.budget.batch = min(d.budget.batch, d.rows.N)
	}
	// The parameters, their gradient, two moments, and a copy to keep.
	model := 4 * 5 * float64(n.size())
	if err := j.checkMemory(fmt.Sprintf("a model of %d parameters", n.size()), model, "make it smaller, or raise --memory"); err != nil {
		return 0, err
	}
	room = j.memory() - int64(model)
	var from source = heldRows{d.rows}
	like, encode, rowBytes := d.rows, asTheyAre, 4*int64(rowValues(d.rows))
	if spooled {
		from, like, encode, j.streamed = j.data.Spool, j.data.Rows, n.encode, true
	} else if int64(d.rows.N)*rowBytes <= room/residentShare {
		return room, nil
	}
	d.budget.batch = min(d.budget.batch, from.Len())
	rowBytes, batch := max(rowBytes, 4*int64(rowValues(like))), d.budget.batch
	if err := j.checkMemory(fmt.Sprintf("the model with batches of %d rows", batch), model+float64(windowShare*int64(batch)*rowBytes), "lower --batch, or raise --memory"); err != nil {
		return 0, err
	}
	// Larger windows would mix no better, and take longer to start.
	const enoughBytes = 1 << 30
	steps := max(1, min(int(min(room/windowShare, enoughBytes)/rowBytes), from.Len())/batch)
	d.feed, d.rows = newFeed(from, like, encode, steps, batch, j.Seed), blankRows(d.rows, steps*batch)
	j.note(fmt.Sprintf("The rows do not fit in the memory budget, so they are streamed, %d at a time.", d.rows.N))
	return room, nil
}

func asTheyAre(rows datasets.Rows) datasets.Rows { return rows }

// splitBatch shares the batch among the ranks, and each share among parts if it is too large.
// It sets the number of rows in a part.
func (d *descent) splitBatch(j *job, n network, room int64) (split graph.Split, err error) {
	ranks, rank, batch := 1, 0, d.budget.batch
	if j.Ranks != nil {
		ranks, rank, split.Sum = j.Ranks.Size(), j.Ranks.Rank(), j.Ranks.Sum
	}
	d.partRows = ceilDiv(batch, ranks)
	cost, err := d.trainingCost(n)
	if err != nil {
		return split, err
	}
	bytes, err := graph.BatchBytes(cost)
	parts := min(d.partRows, 1+int(bytes*batchShare/(room+1)))
	if err != nil || parts*ranks == 1 {
		return graph.Split{}, err
	}
	if parts > 1 {
		if parts, d.budget.batch = equalParts(batch, ranks, parts); d.budget.batch != batch {
			j.note(fmt.Sprintf("The batch is %d rows, not %d, so that it splits into equal parts.", d.budget.batch, batch))
		}
		batch = d.budget.batch
		j.note(fmt.Sprintf("A batch of %d rows does not fit in the memory budget, so it is split into %d parts.", batch, parts*ranks))
	}
	split.Rows, split.First, split.Parts = batch, rank*batch/ranks, parts
	if d.partRows = ((rank+1)*batch/ranks - split.First) / parts; d.partRows == 0 {
		d.partRows, split.First, split.Parts = 1, 1, 0
	}
	return split, nil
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
