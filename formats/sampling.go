package formats

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// resample has a note for each term that it moves.
func resample(model *fuzzy.Model, points int) (*fuzzy.Model, []string, error) {
	base, isBase := model.System().(*fuzzy.RuleBase)
	samples := func(v fuzzy.OutputVariable) bool { return v.Defuzzifier.Samples() }
	if !isBase || !slices.ContainsFunc(base.Outputs, samples) {
		return nil, nil, errors.New("only a Mamdani system has outputs that are sampled")
	}
	base, moved, err := base.Resample(points)
	if err != nil {
		return nil, nil, err
	}
	var notes []string
	for _, missed := range moved {
		output := &base.Outputs[missed.Output]
		term := &output.Terms[missed.Term]
		notes = append(notes, fmt.Sprintf("term %q of %q is narrower than a step, and counts at the nearest point, %.6g",
			term.Name, output.Name, term.Parameters[0]))
	}
	resampled, err := fuzzy.New(model.Schema(), base)
	if err != nil {
		return nil, nil, err
	}
	return resampled.WithHistory(model.History()), notes, nil
}

// missedTermNotes has a note for each output with terms that vanish between its sample points.
func missedTermNotes(model *fuzzy.Model) (notes []string) {
	const mostNamed = 8
	base, isBase := model.System().(*fuzzy.RuleBase)
	if !isBase {
		return nil
	}
	missed := base.MissedTerms(fuzzy.VanishingShare)
	if missed == nil {
		return nil
	}
	names, fine := make([][]string, len(base.Outputs)), base.FinePoints()
	for _, m := range missed {
		names[m.Output] = append(names[m.Output], strconv.Quote(base.Outputs[m.Output].Terms[m.Term].Name))
	}
	for k, list := range names {
		if len(list) > mostNamed {
			list = append(list[:mostNamed], fmt.Sprintf("and %d more", len(list)-mostNamed))
		}
		subject := "term %s of %q falls between the %d sample points, so its rules have"
		if len(list) > 1 {
			subject = "terms %s of %q fall between the %d sample points, so their rules have"
		}
		if list != nil {
			notes = append(notes, fmt.Sprintf(subject+" little or no effect; to sample finely, add --sample-points %d",
				strings.Join(list, ", "), base.Outputs[k].Name, base.Outputs[k].Resolution, fine))
		}
	}
	return notes
}
