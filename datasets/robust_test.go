package datasets

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// spoilt has y = sin(x) + z for x from 0 to 10, but every so many rows take another x and y.
func spoilt(rows, every int, change func(x, y float64) (float64, float64)) *Table {
	random := rand.New(rand.NewPCG(uint64(rows), 1))
	return generated("x,z,y", rows, func(r int) string {
		x, z := 10*random.Float64(), random.Float64()
		y := math.Sin(x)
		if r%every == 17%every {
			x, y = change(x, y)
		}
		return fmt.Sprintf("%v,%v,%v", x, z, y+z)
	})
}

func labelsOf(c fuzzy.Column) string {
	var labels []string
	for _, indicator := range c.Indicators {
		label := c.Label(indicator)
		if indicator.When == fuzzy.WhenOver || indicator.When == fuzzy.WhenUnder {
			label = string(indicator.When)
		}
		labels = append(labels, label)
	}
	if c.Clip != nil {
		labels = append(labels, "clipped")
	}
	return strings.Join(labels, ", ")
}

func TestFarValuesLeaveTheScaleToTheRest(t *testing.T) {
	scatter := func(x float64) float64 { return math.Mod(x*1e9, 1e4) }
	for name, c := range map[string]struct {
		every  int
		change func(x, y float64) (float64, float64)
		want   string
	}{
		"a typo":           {1000, func(x, y float64) (float64, float64) { return 100 + 100*x, y }, "clipped"},
		"a huge typo":      {1000, func(_, y float64) (float64, float64) { return -1e300, y }, "clipped"},
		"faulty readings":  {20, func(x, y float64) (float64, float64) { return 1e4 + scatter(x), y }, "clipped"},
		"a code":           {50, func(_, y float64) (float64, float64) { return -9999, y }, "-9999"},
		"a common code":    {2, func(_, y float64) (float64, float64) { return 99, y }, "99"},
		"rare events":      {100, func(x, _ float64) (float64, float64) { return 9000 + x, 8 }, "over"},
		"rare low events":  {100, func(x, _ float64) (float64, float64) { return -500 - x, 8 }, "under"},
		"sizes that tell":  {100, func(x, _ float64) (float64, float64) { return 300 + 60*x, 3 + x }, ""},
		"sizes on a curve": {55, func(x, _ float64) (float64, float64) { return 300 + 60*x, (x - 5) * (x - 5) }, ""},
		"telling absence":  {10, func(_, _ float64) (float64, float64) { return math.NaN(), 5 }, "missing"},
	} {
		t.Run(name, func(t *testing.T) {
			data := must(Prepare(spoilt(1000, c.every, c.change), Spec{}))
			x := data.Schema.Inputs[0]
			wantEqual(t, labelsOf(x), c.want)
			wantEqual(t, data.Rows.N, 1000)
			if math.Abs(x.Mean-5) > 0.4 || math.Abs(x.Scale-10/math.Sqrt(12)) > 0.2 {
				t.Errorf("x is scaled by %g and %g", x.Mean, x.Scale)
			}
			plain := must(Prepare(spoilt(1000, c.every, c.change), Spec{PlainInputs: true}))
			wantEqual(t, labelsOf(plain.Schema.Inputs[0]), "")
		})
	}
}

func TestLabelsNeedOutliersIndicated(t *testing.T) {
	floods := spoilt(1000, 100, func(x, _ float64) (float64, float64) { return 300 + 60*x, 3 + x })
	x := must(Prepare(floods, Spec{BoundedInputs: true})).Schema.Inputs[0]
	if labelsOf(x) != "over" || x.Max > 10 {
		t.Errorf("x is %+v", x)
	}
}

func TestOrdinaryColumnsAreOnlyStandardised(t *testing.T) {
	for name, draw := range map[string]func(*rand.Rand) float64{
		"normal":      (*rand.Rand).NormFloat64,
		"exponential": (*rand.Rand).ExpFloat64,
		"lognormal":   func(r *rand.Rand) float64 { return math.Exp(r.NormFloat64()) },
		"rare flag":   func(r *rand.Rand) float64 { return float64(r.IntN(200) / 199) },
		"mostly zero": func(r *rand.Rand) float64 { return float64(r.IntN(20)/19) * (500 + 100*r.Float64()) },
		"doses":       func(r *rand.Rand) float64 { return math.Pow10(r.IntN(4)) },
		"two humps":   func(r *rand.Rand) float64 { return 100*float64(r.IntN(2)) + r.Float64() },
		"idle gaps":   func(r *rand.Rand) float64 { return []float64{math.NaN(), r.Float64()}[min(r.IntN(9), 1)] },
	} {
		random := rand.New(rand.NewPCG(1, 2))
		table := generated("x,y", 2000, func(int) string { return fmt.Sprint(draw(random), ",", random.Float64()) })
		got, want := must(Prepare(table, Spec{})).Schema, must(Prepare(table, Spec{PlainInputs: true})).Schema
		t.Run(name, func(t *testing.T) { wantEqual(t, got, want) })
	}
}

func TestATypoInOtherRowsIsClipped(t *testing.T) {
	typo := func(x, y float64) (float64, float64) { return x + 1e6, y }
	clean := spoilt(300, 1000, func(x, y float64) (float64, float64) { return x, y })
	schema := must(Prepare(clean, Spec{})).Schema
	for name, data := range map[string]*Data{
		"--valid": must(Prepare(clean, Spec{Valid: spoilt(100, 1000, typo)})),
		"--from":  must(Prepare(spoilt(100, 1000, typo), Spec{Schema: &schema})),
	} {
		if x := slices.Concat(data.Rows.X, data.Valid.X); slices.Max(x) > 4 || data.Schema.Inputs[0].Max > 10 {
			t.Errorf("%s: a feature is %g, under %+v", name, slices.Max(x), data.Schema.Inputs[0])
		}
	}
	wantEqual(t, must(Prepare(clean, Spec{Test: spoilt(100, 1000, typo)})).Schema, schema)
}

func TestMissingTextIsNoOtherCategory(t *testing.T) {
	table := generated("region,member,kind,y", 60, func(r int) string {
		region, member := []string{"EU", "EU", "NA", ""}[r%4], []string{"yes", "", ""}[r%3]
		return fmt.Sprintf("%s,%s,%c,%d", region, member, "ab"[r%2], r)
	})
	schema := must(Prepare(table, Spec{})).Schema
	wantEqual(t, schema.FeatureNames(),
		[]string{"region=EU", "region=NA", "region=missing", "member=yes", "member=missing", "kind=a", "kind=b"})
	rows, _, err := Encode(parse("region,member,kind,y\nNA,yes,a,1\n,,,1\nAPAC,no,NA,1\n"), schema, "")
	check(err)
	wantEqual(t, rows.X, []float32{0, 1, 0, 1, 0, 1, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0})
}

func TestEveryTreatmentIsRecorded(t *testing.T) {
	table := generated("note,same,x,z,y", 200, func(r int) string {
		x, z, y := fmt.Sprint(noise(r, 0)), fmt.Sprint(noise(r, 1)), fmt.Sprint(noise(r, 2))
		switch {
		case r < 5:
			x = "-9999"
		case r < 7:
			z = ""
		case r < 8:
			z = "5000"
		case r < 11:
			y = ""
		}
		return fmt.Sprintf("%d,7,%s,%s,%s", r%3, x, z, y)
	})
	var got []string
	for _, treatment := range must(Prepare(table, Spec{Ignore: []string{"note"}})).Treatments {
		got = append(got, fmt.Sprint(treatment.Action, " ", treatment.Column, " ", treatment.Rows))
	}
	wantEqual(t, got, []string{
		"left_out same 0", "left_out note 0", "skipped  3", "imputed z 2", "indicated x 5", "clipped z 1", "split  30",
	})
}

// Training, in memory or streamed, must see the features that the model will see when it predicts.
func TestRowsAreEncodedAsTheSchemaSays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cells := rapid.SampledFrom([]string{"", "NA", "0", "-9999", "99", "1e6", "2e6", "3e38"})
		odd := rapid.SliceOfN(cells, 1, 4).Draw(t, "odd")
		rows, oneIn := rapid.IntRange(5, 300).Draw(t, "rows"), rapid.IntRange(2, 100).Draw(t, "oneIn")
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		var values []map[string]any
		table := generated("a,colour,b,y", rows, func(r int) string {
			y := random.Float64()
			cell := func(usual any) any {
				if r < 4 || random.IntN(oneIn) > 0 {
					return usual
				}
				y += 3
				return odd[random.IntN(len(odd))]
			}
			a, b, colour := cell(random.NormFloat64()), cell(r%4), []string{"red", "blue", "red", "blue", "", "NA"}[r%6]
			values = append(values, map[string]any{"a": a, "colour": colour, "b": b})
			return fmt.Sprintf("%v,%s,%v,%v", a, colour, b, y)
		})
		data := must(Prepare(table, Spec{Valid: table, KeepOutliers: true, Memory: 60 * int64(rows)}))
		defer data.Close()
		schema := data.Schema
		want, features := make([]float32, rows*schema.Features()), make([]float64, schema.Features())
		for r, row := range values {
			schema.EncodeInputs(must(schema.Row(row)), features)
			narrow(want[r*len(features):][:len(features)], features)
		}
		streamed := Rows{N: rows, X: make([]float32, len(want)), Y: make([]float32, rows)}
		check(data.Spool.Read(streamed, 0))
		whole, _, err := Encode(table, schema, "")
		check(err)
		if !slices.Equal(streamed.X, want) || !slices.Equal(whole.X, want) {
			t.Fatalf("the features differ under %+v", schema)
		}
		must(fuzzy.Decode(must(modelFor(data, 1).Encode())))
	})
}

func TestTheHistogramPassesOverNoCodeOrOutlier(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		skew, far := rapid.Float64Range(0.01, 2).Draw(t, "skew"), rapid.Float64Range(-30, 30).Draw(t, "far")
		oneIn := rapid.IntRange(2, 400).Draw(t, "oneIn")
		table := generated("x,y", 400, func(int) string {
			if random.IntN(oneIn) == 0 {
				return fmt.Sprint(far, ",0")
			}
			return fmt.Sprint(math.Expm1(skew*random.NormFloat64())/skew, ",0")
		})
		rows, _, err := table.usableRows(table.columns[1:], nil)
		check(err)
		s := must(table.survey(table.columns[:1], rows, nil))[0]
		sorted := slices.Sorted(slices.Values(s.sample))
		if gaps, _ := findOutliers(sorted); s.isOrdinary() && (findCodes(sorted) != nil || gaps != unlimited) {
			t.Fatalf("the values from %g to %g pass as ordinary", s.min, s.max)
		}
	})
}
