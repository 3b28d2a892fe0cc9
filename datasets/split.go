package datasets

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/dustin/go-humanize/english"
)

// Split is how validation rows are chosen.
type Split int

const (
	// SplitAuto goes by time if the table has dates or is a log, by group if an id that is not an
	// input repeats, and otherwise at random.
	SplitAuto Split = iota
	// SplitRandom draws rows at random, and the same share of each class.
	SplitRandom
	// SplitTime takes the latest rows: by their dates, or without any the last in the table.
	SplitTime
)

var splitNames = []string{"auto", "random", "time"}

// String is "auto", "random" or "time".
func (s Split) String() string { return splitNames[s] }

// UnmarshalText reads what String writes, so that a Split can be a flag.
func (s *Split) UnmarshalText(text []byte) error { return setByName(s, splitNames, text) }

// setByName sets a choice to the place of a text among its names.
func setByName[T ~int](choice *T, names []string, text []byte) error {
	i := slices.Index(names, string(text))
	if i < 0 {
		return fmt.Errorf("%q is not %s", text, english.WordSeries(names, "or"))
	}
	*choice = T(i)
	return nil
}

const (
	validationShare    = 0.15
	mostValidationRows = 50_000
	fewestRowsToSplit  = 10
)

// splitPlan is how the validation rows of a table are chosen.
type splitPlan struct {
	scheme scheme
	// line and group are the columns to split by, if any. With both, the latest groups validate.
	line  *timeline
	group *column
	// id holds repeated ids that the split does not keep together.
	id  *column
	how string
}

const overridden = " (--split random overrides this)"

// planSplit splits by time if there is a time, and otherwise by a repeated id that is not an input.
// An id that is one keeps its use for known ids, and gets a score of its own on new ones.
func (l *labelled) planSplit(r roles, spec Spec, random *rand.Rand) (p splitPlan, err error) {
	guesses := spec.Split == SplitAuto && r.group == nil && r.time == nil
	inOrder := spec.Split == SplitTime || r.time != nil
	if l.n < fewestRowsToSplit {
		return p, nil
	}
	if guesses || inOrder {
		if p.line, err = l.findTimeline(r, spec); err != nil {
			return p, err
		}
	}
	if r.group == nil && spec.Split != SplitRandom {
		if p.id, err = l.findID(r); err != nil {
			return p, err
		}
	}
	if p.line != nil && r.group == nil {
		wanted := float64(l.validationRows(spec)) / float64(l.n)
		_, share := p.line.cut(wanted)
		if share == 0 && inOrder {
			return p, fmt.Errorf("column %q has one time, so no later rows can be set aside", p.line.name)
		}
		if guesses && (share < wanted/4 || share > 0.5) {
			p.line = nil
		}
	}
	idIsInput := p.id != nil && slices.ContainsFunc(l.columns, func(c *column) bool { return c.at == p.id.at })
	switch {
	case r.group != nil && inOrder:
		p.scheme, p.group, p.how = byTime, r.group, fmt.Sprintf("in whole groups of %q, the latest ones", r.group.name)
	case r.group != nil:
		p.scheme, p.group, p.how = byGroup, r.group, fmt.Sprintf("in whole groups of %q", r.group.name)
	case p.line != nil:
		p.scheme, p.how = byTime, p.line.describe()
	case inOrder:
		p.scheme, p.how = byTime, "from the end"
	case p.id != nil && !idIsInput && l.canNumber(p.id, spec.Memory):
		p = splitPlan{scheme: byGroup, group: p.id, how: fmt.Sprintf("in whole groups of %q, an id that repeats", p.id.name)}
	case guesses && l.isLog(random):
		p.scheme, p.how = byTime, "from the end, as neighbouring rows are alike, like a log in time order"
	case l.schema.Classifies():
		p.scheme, p.how = atRandom, "drawn at random from each class"
	default:
		p.scheme, p.how = atRandom, "drawn at random"
	}
	if guesses && p.scheme != atRandom {
		p.how += overridden
	}
	return p, nil
}

func (l *labelled) validationRows(spec Spec) int {
	return min(int(validationShare*float64(l.n)+0.5), mostValidationRows, l.mostInMemory(spec.Memory))
}

// setAside adds the validation rows to held, and says how they were chosen.
func (l *labelled) setAside(held rowSet, p splitPlan, spec Spec, random *rand.Rand) (note string, err error) {
	wanted := l.validationRows(spec)
	switch {
	case p.scheme == unsplit:
	case p.group != nil:
		err = l.holdGroups(held, p, wanted, spec.Memory, random)
	case p.line != nil:
		from, _ := p.line.cut(float64(wanted) / float64(l.n))
		err = cmp.Or(l.holdFrom(held, p.line, from), l.releaseLoneClasses(held, nil))
	case p.scheme == byTime:
		copy(held, l.rows.pick(wanted, func(i int) int { return l.n - wanted + i }))
		err = l.releaseLoneClasses(held, nil)
	default:
		err = l.holdRandom(held, wanted, random)
	}
	if held.len() == 0 {
		return "too few rows to set any aside for validation", err
	}
	return fmt.Sprintf("validating on %s %s", english.Plural(held.len(), "row", ""), p.how), err
}

// keepSplit keeps what it takes to split Rows again, which are the training and the held rows.
func (d *Data) keepSplit(l *labelled, p splitPlan, training, held rowSet) (err error) {
	const mostRows = 1 << 15
	if p.id != nil {
		d.ids = splitter{scheme: byGroup, column: p.id.name}
		if d.ids.keys, err = l.groupKeys(splitPlan{group: p.id}, training, held); err != nil {
			return err
		}
	}
	d.split.scheme = p.scheme
	switch {
	case p.scheme == unsplit || l.n > mostRows || d.Spool != nil:
	case p.group != nil:
		d.split.column = p.group.name
		d.split.keys, err = l.groupKeys(p, training, held)
	case p.line != nil:
		d.split.column = p.line.name
		d.split.keys, err = l.table.timesOf(p.line, training, held)
	default:
		d.split.keys, err = l.keysOf(nil, func(row, class int, _ cell) float64 {
			if p.scheme == byTime {
				return float64(row)
			}
			return float64(class)
		}, training, held)
	}
	return err
}

// keysOf gives a key to each row of some sets, one set after another.
func (l *labelled) keysOf(group *column, key func(int, int, cell) float64, sets ...rowSet) (keys []float64, err error) {
	for _, rows := range sets {
		err = cmp.Or(err, l.only(rows).eachRow(group, func(row, class int, value cell) error {
			keys = append(keys, key(row, class, value))
			return nil
		}))
	}
	return keys, err
}

// only is the table with fewer rows, for passes over them. Its counts are still of all.
func (l labelled) only(rows rowSet) *labelled {
	l.rows = rows
	return &l
}

// eachRow visits the rows in order, with the class of each and, if there is such a column, its group.
func (l *labelled) eachRow(group *column, visit func(row, class int, group cell) error) error {
	target := len(l.schema.Inputs)
	columns := []*column{l.columns[target]}
	if group != nil {
		columns = append(columns, group)
	}
	return l.table.each(pass{columns, l.rows, true}, func(p *part) error {
		f, err := p.newField(p.columns[0], &l.models[target])
		for i := 0; err == nil && i < len(p.chosen); i++ {
			var value cell
			if group != nil {
				value = p.columns[1].cell(p.chosen[i])
			}
			err = visit(p.first+p.chosen[i], f.class(p.chosen[i]), value)
		}
		return err
	})
}

// holdRandom draws from each class in proportion to its size, but never its last row.
func (l *labelled) holdRandom(held rowSet, wanted int, random *rand.Rand) error {
	left, quotas := slices.Clone(l.classSizes), make([]int, len(l.classSizes))
	passed, given := 0, 0
	for class, size := range left {
		passed += size
		quotas[class] = min(int((int64(passed)*int64(wanted)+int64(l.n/2))/int64(l.n))-given, max(size-1, 0))
		given += quotas[class]
	}
	return l.eachRow(nil, func(row, class int, _ cell) error {
		if random.IntN(left[class]) < quotas[class] {
			held.add(row)
			quotas[class]--
		}
		left[class]--
		return nil
	})
}

// mostGroups is how many groups can be told apart within a budget.
func mostGroups(memory int64) int {
	const bytesPerGroup = 128
	if memory <= 0 {
		return math.MaxInt
	}
	return int(max(memory/4, 1<<20) / bytesPerGroup)
}

// numberGroups numbers the groups in the order of their first times, or else of their first rows.
func (l *labelled) numberGroups(p splitPlan, memory int64) (numbers map[cell]int, sizes []int, err error) {
	numbers = map[cell]int{}
	if err := l.eachRow(p.group, func(_, _ int, value cell) error {
		number, known := numbers[value]
		if !known {
			number, sizes = len(sizes), append(sizes, 0)
			numbers[value.clone()] = number
		}
		if sizes[number]++; len(sizes) > mostGroups(memory) {
			return fmt.Errorf("--group: column %q has over %d values, too many for the %s of memory; "+
				"raise --memory, or give the validation rows with --valid", p.group.name, len(sizes)-1, size(memory))
		}
		return nil
	}); err != nil || p.line == nil {
		return numbers, sizes, err
	}
	starts := slices.Repeat([]float64{math.NaN()}, len(sizes))
	err = l.table.eachTime(p.line, l.rows, func(part *part, times []float64) {
		for i, time := range times {
			if start := &starts[numbers[part.columns[1].cell(part.chosen[i])]]; time < *start || !isPresent(*start) {
				*start = time
			}
		}
	}, p.group)
	values := slices.SortedFunc(maps.Keys(numbers), func(a, b cell) int {
		return cmp.Or(cmp.Compare(starts[numbers[a]], starts[numbers[b]]), numbers[a]-numbers[b])
	})
	sorted := make([]int, len(sizes))
	for i, value := range values {
		sorted[i], numbers[value] = sizes[numbers[value]], i
	}
	return numbers, sorted, err
}

// canNumber says whether a column's groups fit in memory. Any other failure recurs in the next pass.
func (l *labelled) canNumber(group *column, memory int64) bool {
	_, _, err := l.numberGroups(splitPlan{group: group}, memory)
	return err == nil
}

// groupKeys is keysOf for the numbers of groups.
func (l *labelled) groupKeys(p splitPlan, training, held rowSet) ([]float64, error) {
	numbers, _, err := l.only(training.with(held)).numberGroups(p, 0)
	if err != nil {
		return nil, err
	}
	return l.keysOf(p.group, func(_, _ int, value cell) float64 { return float64(numbers[value]) }, training, held)
}

func (l *labelled) holdGroups(held rowSet, p splitPlan, wanted int, memory int64, random *rand.Rand) error {
	group := p.group
	numbers, sizes, err := l.numberGroups(p, memory)
	if err != nil {
		return err
	}
	if len(sizes) < 2 {
		return fmt.Errorf("--group: column %q has one value, so no group can be set aside", group.name)
	}
	chosen := chooseGroups(sizes, wanted, p.scheme == byTime, random)
	if err := l.eachRow(group, func(row, _ int, value cell) error {
		if chosen[numbers[value]] {
			held.add(row)
		}
		return nil
	}); err != nil {
		return err
	}
	return l.releaseLoneClasses(held, group)
}

// chooseGroups takes the last groups, or random ones, as long as each brings the count of rows
// nearer to the wanted one. If none would, it takes the smallest or the last.
func chooseGroups(sizes []int, wanted int, last bool, random *rand.Rand) []bool {
	order, fallback := random.Perm(len(sizes)), slices.Index(sizes, slices.Min(sizes))
	if last {
		slices.Sort(order)
		slices.Reverse(order)
		fallback = order[0]
	}
	chosen, taken := make([]bool, len(sizes)), 0
	for _, group := range order {
		if 2*taken+sizes[group] < 2*wanted {
			chosen[group], taken = true, taken+sizes[group]
		} else if last {
			break
		}
	}
	if taken == 0 {
		chosen[fallback] = true
	}
	return chosen
}

// releaseLoneClasses gives back to training the rows of any class that it lacks, with the rest of
// their groups if there are groups.
func (l *labelled) releaseLoneClasses(held rowSet, group *column) error {
	if !l.schema.Classifies() {
		return nil
	}
	heldPart := l.only(held)
	training, released := slices.Clone(l.classSizes), map[cell]bool{}
	return cmp.Or(
		heldPart.eachRow(nil, func(_, class int, _ cell) error {
			training[class]--
			return nil
		}),
		heldPart.eachRow(group, func(_, class int, value cell) error {
			if training[class] == 0 && group != nil {
				released[value.clone()] = true
			}
			return nil
		}),
		heldPart.eachRow(group, func(row, class int, value cell) error {
			if training[class] == 0 || released[value] {
				held.remove(row)
			}
			return nil
		}))
}
