package datasets

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/dustin/go-humanize/english"
)

// Split is how validation rows are chosen.
type Split int

const (
	// SplitAuto is SplitTime for a log in time order, and SplitRandom for any other table.
	SplitAuto Split = iota
	// SplitRandom draws rows at random, and the same share of each class.
	SplitRandom
	// SplitTime takes the last rows.
	SplitTime
)

var splitNames = []string{"auto", "random", "time"}

// String is "auto", "random" or "time".
func (s Split) String() string { return splitNames[s] }

// UnmarshalText reads what String writes, so that a Split can be a flag.
func (s *Split) UnmarshalText(text []byte) error {
	i := slices.Index(splitNames, string(text))
	if i < 0 {
		return fmt.Errorf("%q is not auto, random or time", text)
	}
	*s = Split(i)
	return nil
}

const (
	validationShare    = 0.15
	mostValidationRows = 50_000
	fewestRowsToSplit  = 10
)

// setAside adds the validation rows to held, and returns how they were chosen.
func (l *labelled) setAside(held rowSet, spec Spec, group *column, random *rand.Rand) (by Split, note string, err error) {
	wanted := min(int(validationShare*float64(l.n)+0.5), mostValidationRows, l.mostInMemory(spec.Memory))
	how := "drawn at random"
	switch {
	case l.n < fewestRowsToSplit:
	case group != nil:
		err = l.holdGroups(held, group, wanted, spec, random)
		how = fmt.Sprintf("in whole groups of %q", group.name)
	case spec.Split == SplitTime || spec.Split == SplitAuto && l.isLog(random):
		copy(held, l.rows.pick(wanted, func(i int) int { return l.n - wanted + i }))
		err = l.releaseLoneClasses(held, nil)
		if by, how = SplitTime, "from the end"; spec.Split == SplitAuto {
			how += ", as neighbouring rows are alike, like a log in time order (--split random overrides this)"
		}
	default:
		if by, err = SplitRandom, l.holdRandom(held, wanted, random); l.schema.Classifies() {
			how += " from each class"
		}
	}
	if held.len() == 0 {
		return by, "too few rows to set any aside for validation", err
	}
	return by, fmt.Sprintf("validating on %s %s", english.Plural(held.len(), "row", ""), how), err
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

func (l *labelled) holdGroups(held rowSet, group *column, wanted int, spec Spec, random *rand.Rand) error {
	const bytesPerGroup = 128
	numbers := map[cell]int{} // in the order of their first rows
	var sizes []int
	if err := l.eachRow(group, func(_, _ int, value cell) error {
		number, known := numbers[value]
		if !known {
			number, sizes = len(sizes), append(sizes, 0)
			numbers[value.clone()] = number
		}
		if sizes[number]++; spec.Memory > 0 && int64(len(sizes))*bytesPerGroup > max(spec.Memory/4, 1<<20) {
			return fmt.Errorf("--group: column %q has over %d values, too many for the %s of memory; raise --memory, or give the validation rows with --valid", group.name, len(sizes)-1, size(spec.Memory))
		}
		return nil
	}); err != nil {
		return err
	}
	if len(sizes) < 2 {
		return fmt.Errorf("--group: column %q has one value, so no group can be set aside", group.name)
	}
	chosen := chooseGroups(sizes, wanted, spec.Split == SplitTime, random)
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
	heldPart := *l
	heldPart.rows = held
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
