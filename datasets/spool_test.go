package datasets

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fuzzygrad/fuzzygrad/internal/parallel"
)

func TestASpoolHoldsTheRowsThatMemoryWould(t *testing.T) {
	const rows = 30_000 // several parts
	table := generated("row,time,colour,w,group,y,class", rows, func(r int) string {
		class, y := fmt.Sprint("c", int(3*noise(r, 2))), fmt.Sprint(noise(r, 1))
		if r == rows-7 {
			class = "rare"
		} else if r%1000 == 1 {
			class, y = "", ""
		}
		return fmt.Sprintf("%d,%.2f,%s,%d,g%d,%s,%s", r, 1.7e9+noise(r, 0), []string{"red", "blue", "NA", "7"}[r%4], r%5, r/50, y, class)
	})
	for _, spec := range []Spec{
		{Ignore: []string{"group", "y"}, Weight: Balanced},
		{Ignore: []string{"y"}, Group: "group"},
		{Targets: []string{"y", "time"}, Ignore: []string{"group"}, Weight: "w", Split: SplitTime},
	} {
		whole := must(Prepare(table, spec))
		spec.Memory = 5 * int64(len(whole.Rows.X)+len(whole.Rows.Y)) * 2
		data := must(Prepare(table, spec))
		wantEqual(t, data.Schema, whole.Schema)
		wantEqual(t, data.Valid, whole.Valid)
		wantEqual(t, data.Spool.Len(), whole.Train)
		wantNote(t, data.Notes, "from a temporary file")
		if err := parallel.Try(3, func(i int) error {
			want := whole.Rows.Slice(i*whole.Train/3, (i+1)*whole.Train/3)
			got := Rows{want.N, make([]float32, len(want.X)), make([]float32, len(want.Y)), make([]float32, len(want.Weights))}
			err := data.Spool.Read(got, i*whole.Train/3)
			if !slices.Equal(got.X, want.X) || !slices.Equal(got.Y, want.Y) || !slices.Equal(got.Weights, want.Weights) {
				t.Errorf("%+v: third %d differs", spec, i)
			}
			return err
		}); err != nil {
			t.Fatal(err)
		}
		sample, training := firstInput(data, data.Rows.Slice(0, data.Train)), firstInput(whole, whole.Rows.Slice(0, whole.Train))
		for i, row := range sample {
			if at, found := slices.BinarySearch(training, row); !found || math.Abs(float64(at)/float64(len(training))-float64(i)/float64(len(sample))) > 0.001 {
				t.Fatalf("row %d of the sample is %d", i, row)
			}
		}
		wantError(t, data.Spool.Read(data.Rows.Slice(0, 2), whole.Train-1), "not among")
		check(data.Close())
		wantError(t, data.Spool.Read(data.Rows.Slice(0, 2), 0), "closed")
	}
}

func TestManyCategoriesStayWithinTheBudget(t *testing.T) {
	const memory = 4 << 20
	table := generated("shop,y", 20_000, func(r int) string { return fmt.Sprint("s", r%900, ",", noise(r, 0)) })
	data := must(Prepare(table, Spec{Memory: memory, Valid: table}))
	defer data.Close()
	if used := 4 * (len(data.Rows.X) + len(data.Valid.X)); used > memory/4 || must(data.Spool.file.Stat()).Size() != 8*20_000 {
		t.Errorf("the rows take %d bytes", used)
	}
	_, err := Prepare(table, Spec{Memory: memory, Test: table})
	wantError(t, err, "--test: the 20,000 rows of t.csv would take 72.1 MB")
}

func TestALargeTableLivesInATemporaryFile(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(t.TempDir(), "t.csv")
	check(os.WriteFile(path, []byte("a,b,y\n"+strings.Repeat("1,2,3\n2,1,5\n", 250_000)+"\n1,oops,3\n"), 0o600))
	t.Setenv("TMPDIR", folder)
	table := must(ReadFiles([]string{path}, 1<<20))
	if table.store.used == 0 || table.store.resident > mostResident {
		t.Errorf("%d bytes are in memory", table.store.resident)
	}
	_, err := Prepare(table, Spec{})
	wantError(t, err, `line 500003, column "b"`)
	wantEqual(t, must(Prepare(table, Spec{Ignore: []string{"b"}})).Schema.Outputs[0].Fill > 3.99, true)
	check(table.Close())
	wantEqual(t, len(must(os.ReadDir(folder))), 0)

	t.Setenv("TMPDIR", filepath.Join(folder, "absent"))
	_, err = ReadFiles([]string{path}, 1<<20)
	wantError(t, err, "set TMPDIR to a disk with more room")
	wantEqual(t, must(ReadFiles([]string{path}, 1<<30)).Len(), 500_001)
}

func TestPackingLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		number := rapid.SampledFrom([]*rapid.Generator[float64]{
			rapid.Float64(),
			rapid.Map(rapid.Float32(), func(v float32) float64 { return float64(v) }),
			rapid.Map(rapid.Int32(), func(v int32) float64 { return float64(v) / 1000 }),
		}).Draw(t, "kind")
		given, got := column{numbers: append(rapid.SliceOf(number).Draw(t, "numbers"), math.NaN())}, column{}
		got.unpack(given.pack(nil), len(given.numbers))
		if slices.Compare(got.numbers, given.numbers) != 0 {
			t.Fatalf("got %v", got.numbers)
		}
	})
}
