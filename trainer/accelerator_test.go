package trainer

import (
	"bytes"
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/internal/mpi"
	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu"
)

// smallDevice is a device with little memory.
type smallDevice struct {
	kernels.Device
	bytes int64
}

func (l smallDevice) Memory() int64 { return l.bytes }

func TestOnlyLargeRunsRepayAGPU(t *testing.T) {
	for _, c := range []struct {
		steps, batch, parameters, cores int
		want                            bool
	}{
		{8000, 512, 1000, 2, false},       // a default run
		{10_000_000, 128, 100, 1, false},  // launches cost more than such steps
		{10, 65536, 10_000, 16, false},    // over before a GPU has started
		{10_000, 65536, 10_000, 16, true}, // a long run of large batches
	} {
		if got := repaysGPU(budget{steps: c.steps, batch: c.batch}, c.parameters, c.cores); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}

func TestARunFallsBackFromTheAccelerator(t *testing.T) {
	data := prepare(40, saddle)
	weights := graph.Input(G.NewGraph(), "weights", make([]float32, 100))
	n := network{parameters: []graph.Parameter{{Node: weights}}, fixedRules: 1e6}
	large := budget{steps: 1e6, batch: 1e4}
	roomy, cramped := smallDevice{cpu.New(), 1 << 30}, smallDevice{cpu.New(), 1000}
	for name, c := range map[string]struct {
		device  kernels.Device
		failure error
		budget  budget
		opens   int
		note    string
	}{
		"a large run":    {roomy, nil, large, 1, ""},
		"a small run":    {roomy, nil, budget{steps: 1, batch: 1}, 0, ""},
		"no GPU":         {nil, errors.New("it is busy"), large, 1, "Not using a GPU: it is busy."},
		"too much model": {cramped, nil, large, 1, "over half of the memory"},
	} {
		opens := 0
		j := newJob(t.Context(), data, Options{Accelerator: &Accelerator{Open: func() (kernels.Device, error) {
			opens++
			return c.device, c.failure
		}}})
		want := j.device
		if c.opens > 0 && c.note == "" {
			want = c.device
		}
		first, second := j.deviceFor(n, c.budget), j.deviceFor(n, c.budget)
		if first != want || second != want || opens != c.opens {
			t.Errorf("%s: the wrong device, or opened %d times", name, opens)
		}
		if notes := strings.Join(j.notes, ""); !strings.Contains(notes, c.note) || (notes == "") != (c.note == "") {
			t.Errorf("%s: the notes are %q", name, notes)
		}
	}
}

func TestALongRunTakesTheAcceleratorWithinItsMemory(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	accelerator := &Accelerator{Open: func() (kernels.Device, error) { return smallDevice{cpu.New(), 1 << 20}, nil }}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	options := Options{Rules: 64, Epochs: 2000, Batch: 4096, Accelerator: accelerator, Progress: func(Progress) { cancel() }}
	j := newJob(ctx, prepare(60_000, saddle), options)
	if _, err := j.train(); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	if notes := strings.Join(j.notes, " "); accelerator.Used != 1 || !strings.Contains(notes, "streamed") {
		t.Errorf("%d runs took the accelerator, with the notes %q", accelerator.Used, notes)
	}
}

func TestRanksTakeTheLeastBudget(t *testing.T) {
	counts := []int64{1<<60 + 3, 1<<45 + 1<<21 + 1, 1<<45 + 1<<21 + 2}
	inRanks(len(counts), func(r Ranks) {
		if got := must(mpi.Least(r, counts[r.Rank()])); got != slices.Min(counts) {
			t.Errorf("rank %d got %d", r.Rank(), got)
		}
	})

	data, results := prepare(2000, saddle), make([]*Result, 2)
	inRanks(len(results), func(r Ranks) {
		device := smallDevice{cpu.New(), []int64{1 << 30, 30_000}[r.Rank()]}
		results[r.Rank()] = train(data, Options{Rules: 2, Epochs: 2, Batch: 1000, Device: device, Ranks: r})
	})
	if notes := strings.Join(results[0].Notes, " "); !strings.Contains(notes, "streamed") {
		t.Errorf("the rank with more memory did not stream: %s", notes)
	}
	if !bytes.Equal(must(results[0].Model.Encode()), must(results[1].Model.Encode())) {
		t.Error("the ranks ended with different models")
	}
}
