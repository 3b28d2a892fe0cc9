package trainer

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// judgeScores gives a verdict on each way in which the model is of little use.
func (j *job) judgeScores(result *Result) (verdicts []fuzzy.Verdict) {
	scores, where := result.estimate()
	if scores == nil || j.data.Schema.Outputs[0].Grade {
		return nil
	}
	add := func(problem, remedy string) {
		if problem != "" {
			verdicts = append(verdicts, fuzzy.Verdict{Problem: problem, Remedy: remedy})
		}
	}
	switch problem := withoutSkill(scores.Model, where); {
	case problem == "":
		add(behindLine(scores, where), j.remedyForLine())
	case scores.Line != nil && withoutSkill(*scores.Line, where) == "":
		add(problem, j.remedyForLine())
	case j.data.SplitsByTime():
		add(problem, "The inputs do not explain the later rows: add some that carry the change, "+
			"such as recent values of the target.")
	case j.From != nil:
		add(problem, "The system of --from may not suit these rows: check its ranges and units, or train without it.")
	default:
		add(problem, "Check that the target is the right column, and add inputs that bear on it, or more rows.")
	}
	if ids := result.NewIDs; ids != nil && withoutSkill(scores.Model, where) == "" {
		add(withoutSkill(ids.Model, fmt.Sprintf("for new values of %q", ids.Column)),
			fmt.Sprintf("It serves only the known ones. For others, add inputs that describe them, "+
				"and train with --group %q.", ids.Column))
	}
	if result.Test != nil && withoutSkill(scores.Model, where) == "" {
		remedy := "They may differ from the training rows: look for outliers and changed units, or split by --time or --group."
		if j.data.Outliers.N > 0 {
			remedy = "They may have far targets, like those that had no weight. If such values are real, add --keep-outliers."
		}
		add(withoutSkill(result.Test.Model, "on the test rows"), remedy)
	}
	// The test rows are of the saved model, and mostly have more of a rare class.
	if result.Test != nil && result.Test.Model.Rows > scores.Model.Rows {
		scores, where = result.Test, "on the test rows"
	}
	add(missedClasses(scores.Model, where), j.remedyForClasses())
	return verdicts
}

// withoutSkill describes a score that a constant would match, or is empty.
func withoutSkill(s fuzzy.Score, where string) string {
	const leastR2, leastAUC, leastGain = 0.05, 0.6, 0.02
	if s.Classes != nil {
		if s.AUC < leastAUC && s.Accuracy < s.Baseline.Accuracy+leastGain {
			return fmt.Sprintf("The model does no better than the commonest class %s: its accuracy is %.2f, and its AUC %.2f.",
				where, s.Accuracy, s.AUC)
		}
		return ""
	}
	var figures []string
	for k, r2 := range s.R2 {
		if r2 < leastR2 {
			figures = append(figures, fmt.Sprintf("R² of %q is %.2f", s.Outputs[k], r2))
		}
	}
	if figures == nil {
		return ""
	}
	return fmt.Sprintf("The model does little or no better than a constant %s: %s.", where, firstFew(figures))
}

// behindLine describes a model that the linear one beats by more than the rows allow by chance, or is empty.
func behindLine(c *Comparison, where string) string {
	const leastGap = 0.02
	model, line := c.Model, c.Line
	if line == nil {
		return ""
	}
	chance := 1 / math.Sqrt(float64(model.Rows))
	margin := max(leastGap, chance*math.Sqrt(model.Accuracy*(1-model.Accuracy)))
	if model.Classes != nil && line.Accuracy-model.Accuracy > margin {
		return fmt.Sprintf("Logistic regression does better %s: its accuracy is %.2f, against %.2f.",
			where, line.Accuracy, model.Accuracy)
	}
	for k, r2 := range model.R2 {
		if line.R2[k]-r2 > max(leastGap, chance*(1-r2)) {
			return fmt.Sprintf("Linear regression does better %s: its R² of %q is %.2f, against %.2f.",
				where, model.Outputs[k], line.R2[k], r2)
		}
	}
	return ""
}

func (j *job) remedyForLine() string {
	if j.kind() == "sugeno" && !j.Constant && j.From == nil {
		return "The rows may be too few for more: --rules 1 gives a linear model."
	}
	return "Try more rules or terms, or the default Sugeno model, whose conclusions are linear."
}

func missedClasses(s fuzzy.Score, where string) string {
	var missed []string
	for k, recall := range s.Recall {
		if recall == 0 {
			missed = append(missed, fmt.Sprintf("%q", s.Classes[k]))
		}
	}
	if missed == nil {
		return ""
	}
	return fmt.Sprintf("The model finds no row of %s %s: the recall is 0.", firstFew(missed), where)
}

func (j *job) remedyForClasses() string {
	remedy := "Try --weight balanced, or more rows of such classes"
	if j.data.Rows.Weights != nil {
		remedy = "Try more rows of such classes, or inputs that tell them apart"
	}
	if j.kind() == "logic" {
		remedy += ", or more --rules or --terms"
	}
	return remedy + "."
}

func firstFew(items []string) string {
	const most = 5
	if len(items) > most {
		items = append(slices.Clone(items[:most]), fmt.Sprintf("and %d more", len(items)-most))
	}
	return strings.Join(items, ", ")
}
