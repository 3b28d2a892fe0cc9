package datasets

import "regexp"

// quantity matches a number with a unit, such as 12.5 kg. Its group is the unit.
var quantity = regexp.MustCompile(`^[-+−]?\d+(?:[.,]\d+)*\p{Zs}?([\p{L}°‰℃℉][\p{L}°/²³·]{0,11}[23.]?)$`)

// holdsQuantities reports measurements that were written with their unit. A few values that repeat,
// such as "36 months" and "60 months", serve as categories.
func (s *survey) holdsQuantities() bool {
	const fewCategories, fewestValues, ordinal = 10, 5, "th"
	values := len(s.counts)
	repeating := 10*values < 9*(s.words+s.numerals)
	if values < fewestValues || values <= fewCategories && repeating {
		return false
	}
	units := map[string]int{}
	for value := range s.counts {
		if parts := quantity.FindStringSubmatch(value.word); parts != nil && parts[1] != ordinal {
			units[parts[1]]++
			if 2*units[parts[1]] > values {
				return true
			}
		}
	}
	return false
}
