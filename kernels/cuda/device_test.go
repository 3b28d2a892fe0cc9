//go:build gpu

package cuda

import (
	"log"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/kerneltest"
)

// TestMain holds the GPU open, since making its context again for each test would take a second.
func TestMain(m *testing.M) {
	held, err := Open()
	if err != nil {
		log.Fatal(err)
	}
	defer held.Close()
	m.Run()
}

// newBench opens the GPU for one test, with changes to its tuning that let small cases take the
// paths of large ones.
func newBench(t *testing.T, changes ...func(*tuning)) (*kerneltest.Bench, *device) {
	t.Helper()
	d, err := open(0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := d.Close(); err != nil {
			t.Error(err)
		}
	})
	for _, change := range changes {
		change(&d.tuning)
	}
	return kerneltest.NewBench(t, d), d
}

func staged(t *tuning)       { t.fusedParameters = 0 }
func tensorAlways(t *tuning) { t.expandedWork, t.productWork = 0, 0 }

// cramped gives a block several tiles and a job several chunks.
func cramped(t *tuning) { t.wave, t.workspaceFloats, t.partFloats, t.longSum = 1, 20000, 50000, 1000 }

func TestSuite(t *testing.T) {
	for name, changes := range map[string][]func(*tuning){
		"as tuned":           nil,
		"staged":             {staged, cramped},
		"tensor cores first": {tensorAlways, cramped},
	} {
		t.Run(name, func(t *testing.T) {
			_, d := newBench(t, changes...)
			kerneltest.Run(t, d)
		})
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got error %v, want one that says %q", err, words)
	}
}

func TestRequirements(t *testing.T) {
	wantError(t, checkRequirements("V100", 70, 12040), "V100 has compute capability 7.0, and the kernels need 7.5")
	wantError(t, checkRequirements("T4", 75, 11080), "supports CUDA 11.8, and the kernels need 12.2")
	if err := checkRequirements("T4", 75, 12020); err != nil {
		t.Error(err)
	}
}

func TestTheNameHoldsTheDriver(t *testing.T) {
	if got, want := describe("NVIDIA T4", 12020), "NVIDIA T4 with CUDA 12.2"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAFailedCompilationGivesItsLog(t *testing.T) {
	_, d := newBench(t)
	const ptx = ".version 8.2\n.target sm_75\n.address_size 64\n.unheardof\n"
	wantError(t, d.do(func() error { _, err := loadModule(ptx); return err }), "unheardof")
}

func TestOnlyTheWantedKernelIsCompiled(t *testing.T) {
	entry := func(name string) string { return "\n.visible .entry " + name + "(\n)\n{\n\t{\n\t}\n}\n" }
	module := "head" + entry("add") + ".shared a;" + entry("addAll") + ".shared b;" + entry("copy")
	if got, want := onlyKernel(module, "add"), "head"+entry("add")+".shared a;.shared b;"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// The uploads go round the stages twice, behind work that has not run yet.
func TestTheCallerMayReuseWhatItUploaded(t *testing.T) {
	b, d := newBench(t)
	const floats, uploads = stageBytes/floatBytes + 7, 5
	values := make([]float32, floats)
	var buffers []kernels.Buffer
	for i := range uploads {
		for k := range values {
			values[k] = float32(i + k)
		}
		buffer, err := d.Upload(values)
		b.Must(err)
		buffers = append(buffers, buffer)
	}
	for i, buffer := range buffers {
		for k, value := range b.Read(buffer) {
			if value != float32(i+k) {
				t.Fatalf("upload %d holds %g at %d", i, value, k)
			}
		}
	}
}

func TestErrorsLeaveTheDeviceUsable(t *testing.T) {
	b, d := newBench(t)
	const tooMany = 1 << 40
	_, err := d.Alloc(tooMany)
	wantError(t, err, "out of memory: 4194304 MB more are needed")

	values := b.Input([]float32{1, 2})
	wantError(t, d.Write(values, []float32{1}), "writing 1 values to a buffer of 2")
	wantError(t, d.Read(make([]float32, 3), values), "reading 3 values from a buffer of 2")

	before := len(d.allocations)
	_, err = d.record(func(r *recorder) { r.allocate(tooMany); r.Copy(values, values) })
	wantError(t, err, "out of memory")
	_, err = d.Record(func(r kernels.Recorder) { r.Copy(buffer{length: tooMany}, values) })
	wantError(t, err, "too large for the GPU")
	if len(d.allocations) != before || len(d.programs) != 0 {
		t.Errorf("failed recordings left %d allocations and %d programs", len(d.allocations)-before, len(d.programs))
	}

	twin := b.Output(2)
	program := b.Record(func(r kernels.Recorder) { r.Copy(twin, values) })
	b.Must(program.Run(make([]kernels.Step, 1)))
	program.Close()
	wantError(t, program.Run(make([]kernels.Step, 1)), "closed")
	b.Near("the copy", twin, []float64{1, 2})
}

func TestCloseReleasesWhatIsStillOpen(t *testing.T) {
	b, witness := newBench(t)
	d, err := open(0)
	b.Must(err)
	values, err := d.Alloc(10)
	b.Must(err)
	program, err := d.Record(func(r kernels.Recorder) {
		r.(*recorder).borrow(1000)
		r.Copy(values.Slice(0, 5), values.Slice(5, 10))
	})
	b.Must(err)
	b.Must(program.Run(make([]kernels.Step, 3)))
	addresses := slices.Collect(maps.Keys(d.allocations))
	stillAllocated := func() (count int) {
		b.Must(witness.do(func() error {
			for _, address := range addresses {
				if _, _, err := address.AddressRange(); err == nil {
					count++
				}
			}
			return nil
		}))
		return count
	}
	if count := stillAllocated(); count != len(addresses) || count < 3 {
		t.Fatalf("the driver knows %d of %d allocations", count, len(addresses))
	}
	b.Must(d.Close())
	if count := stillAllocated(); count > 0 {
		t.Errorf("%d allocations are left", count)
	}

	_, err = d.Alloc(1)
	wantError(t, err, "closed")
	wantError(t, program.Run(make([]kernels.Step, 1)), "closed")
	program.Close()
	d.Free(values)
	b.Must(d.Close())
}

func TestAnyGoroutineMayCall(t *testing.T) {
	b, d := newBench(t)
	values := b.Output(1)
	var turn sync.Mutex
	var callers sync.WaitGroup
	for i := range 8 {
		callers.Go(func() {
			turn.Lock()
			defer turn.Unlock()
			want, got := []float32{float32(i)}, make([]float32, 1)
			if err := firstError([]error{d.Write(values, want), d.Read(got, values)}); err != nil || !slices.Equal(got, want) {
				t.Errorf("wrote %v and read %v, with error %v", want, got, err)
			}
		})
	}
	callers.Wait()
}
