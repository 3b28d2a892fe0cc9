package datasets

import (
	"fmt"
	"math/rand/v2"
	"slices"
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

// setAside moves the validation rows to the end of l.rows. It returns how many rows still train,
// and a note on how the others were chosen.
func (l *labelled) setAside(split Split, group *column, random *rand.Rand) (train int, note string, err error) {
	n := len(l.rows)
	wanted := min(int(validationShare*float64(n)+0.5), mostValidationRows)
	classes, classCount := l.classes()
	held := make([]bool, n)
	var groups []int32
	how := "drawn at random"
	switch {
	case n < fewestRowsToSplit:
	case group != nil:
		var sizes []int
		if groups, sizes = groupRows(group, l.rows); len(sizes) < 2 {
			return 0, "", fmt.Errorf("--group: column %q has one value, so no group can be set aside", group.name)
		}
		holdGroups(held, groups, sizes, wanted, split == SplitTime, random)
		how = fmt.Sprintf("in whole groups of %q", group.name)
	case split == SplitTime || split == SplitAuto && l.isLog(random):
		for i := range wanted {
			held[n-1-i] = true
		}
		if how = "from the end"; split == SplitAuto {
			how += ", as neighbouring rows are alike, like a log in time order (--split random overrides this)"
		}
	default:
		if holdRandom(held, classes, classCount, wanted, random); classCount > 1 {
			how += " from each class"
		}
	}
	releaseLoneClasses(held, classes, classCount, groups)

	var validation []int
	for i, row := range l.rows {
		if held[i] {
			validation = append(validation, row)
		} else {
			l.rows[train] = row
			train++
		}
	}
	if copy(l.rows[train:], validation) == 0 {
		return train, "too few rows to set any aside for validation", nil
	}
	return train, fmt.Sprintf("validating on %s %s", count(len(validation), "row"), how), nil
}

// classes gives the class of each of the rows. Regression has one class.
func (l *labelled) classes() ([]int32, int) {
	classes, target := make([]int32, len(l.rows)), &l.targets[0]
	if !target.model.IsText() {
		return classes, 1
	}
	for i, r := range l.rows {
		classes[i] = int32(target.value(r))
	}
	return classes, len(target.model.Categories)
}

// holdRandom draws from each class in proportion to its size, but never its last row.
func holdRandom(held []bool, classes []int32, classCount, wanted int, random *rand.Rand) {
	left, quotas := make([]int, classCount), make([]int, classCount)
	for _, class := range classes {
		left[class]++
	}
	passed, given := 0, 0
	for class, size := range left {
		passed += size
		quotas[class] = min((passed*wanted+len(held)/2)/len(held)-given, size-1)
		given += quotas[class]
	}
	for i, class := range classes {
		if held[i] = random.IntN(left[class]) < quotas[class]; held[i] {
			quotas[class]--
		}
		left[class]--
	}
}

// groupRows numbers the groups in the order of their first rows, and counts their rows.
func groupRows(c *column, rows []int) (groups []int32, sizes []int) {
	numbers := map[cell]int32{}
	for _, r := range rows {
		group, known := numbers[c.cell(r)]
		if !known {
			group, sizes = int32(len(sizes)), append(sizes, 0)
			numbers[c.cell(r)] = group
		}
		groups = append(groups, group)
		sizes[group]++
	}
	return groups, sizes
}

// holdGroups takes the last groups, or random ones, as long as each brings the count of rows
// nearer to the wanted one. If none would, it takes the smallest or the last.
func holdGroups(held []bool, groups []int32, sizes []int, wanted int, last bool, random *rand.Rand) {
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
	for i, group := range groups {
		held[i] = chosen[group]
	}
}

// releaseLoneClasses gives back to training the rows of any class that it lacks, with the rest of
// their groups if there are groups.
func releaseLoneClasses(held []bool, classes []int32, classCount int, groups []int32) {
	trained := make([]bool, classCount)
	for i, class := range classes {
		trained[class] = trained[class] || !held[i]
	}
	released := map[int32]bool{}
	for i, class := range classes {
		if trained[class] {
			continue
		}
		if held[i] = false; groups != nil {
			released[groups[i]] = true
		}
	}
	for i, group := range groups {
		held[i] = held[i] && !released[group]
	}
}
