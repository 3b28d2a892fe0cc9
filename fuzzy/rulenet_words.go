package fuzzy

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
)

// Answers is Predict for a [RuleNet], with the set and the label of each output beside its centroid.
// That an output is not known is an answer, not an error.
func (m *Model) Answers(row []float64) ([]Answer, Status, error) {
	runner, ok := m.predictor.system.(*netRunner)
	if !ok {
		return nil, OutOfRange, errors.New("only a network that was trained on rules answers with sets and labels")
	}
	return runner.answer(*m.predictor, row)
}

// AnswerNames names, for each output, its label and then each grade of its set: "decision_label",
// "decision@0", "decision@1" and so on. No name is that of another, or of a variable.
func (n *RuleNet) AnswerNames() [][]string {
	taken := map[string]bool{}
	for v := range n.Points {
		taken[n.Rules.Variable(v).Name] = true
	}
	free := func(name string) string {
		for taken[name] {
			name += "_"
		}
		taken[name] = true
		return name
	}
	names := make([][]string, len(n.Rules.Outputs))
	for k, output := range n.Rules.Outputs {
		names[k] = []string{free(output.Name + "_label")}
		for _, point := range spellPoints(n.Points[len(n.Rules.Inputs)+k]) {
			names[k] = append(names[k], free(output.Name+"@"+point))
		}
	}
	return names
}

func spellPoints(points []float64) []string {
	resolution := (points[len(points)-1] - points[0]) / float64(100*len(points))
	return converted(points, func(point float64) string { return round(point, resolution) })
}

// String is the fit in words.
func (f RuleFit) String() string {
	return fmt.Sprintf("The modus ponens error is %.3f: the largest in the %d pairs of sets that the rules make. With \"very\" it is %.3f, and with\n"+
		"\"more or less\" %.3f. The output is nearest to the rule's own label in %.4g%% of the pairs.", f.ModusPonens, f.Pairs, f.Very, f.Somewhat, 100*f.Nearest)
}

// Shape says what the stages are, such as "a 33-11-11 perceptron".
func (n *RuleNet) Shape() string {
	shapes := converted(n.Stages, func(s Stage) string {
		if len(s.Bank) == 0 {
			return "a " + s.Network.Shape() + " perceptron"
		}
		leaf := s.Bank[0].SetMap
		for len(leaf.Parts) > 0 {
			leaf = leaf.Parts[0]
		}
		if leaf.Relation != nil {
			return fmt.Sprintf("a bank with a %s relation for each condition", leaf.Relation.Norms)
		}
		return "a bank with a perceptron for each condition"
	})
	if len(shapes) == 1 {
		return shapes[0]
	}
	for i, s := range n.Stages {
		shapes[i] += " for " + strings.Join(converted(s.Outputs, func(v int) string { return Printable(n.Rules.Variable(v).Name) }), " and ")
	}
	return strings.Join(shapes, ", then ")
}

// writeRules prints the rules that were learnt, and their labels as the network sees them.
func (n *RuleNet) writeRules(out io.Writer, schema Schema) {
	fmt.Fprintf(out, "These rules trained %s", n.Shape())
	if n.LeastFiring == 0 {
		fmt.Fprint(out, ", together with data")
	}
	fmt.Fprint(out, ":\n")
	words := n.Rules.words(schema)
	words.writeNumbered(out, 0, n.Rules.Len())
	for v, labels := range words.labels {
		if len(n.Points[v]) == 0 {
			continue
		}
		table := newSetTable(out, n.Rules.Variable(v).Name, n.Points[v])
		for t, label := range labels {
			table.add(label, n.Sample(Clause{Variable: v, Term: t}))
		}
		table.Flush()
	}
	if n.Fit != nil {
		fmt.Fprintf(out, "\n%s\n", n.Fit)
	}
}

// setTable prints sets on the same points, one to a line.
type setTable struct{ *tabwriter.Writer }

func newSetTable(out io.Writer, title string, points []float64) setTable {
	table := setTable{tabwriter.NewWriter(out, 0, 0, 1, ' ', 0)}
	fmt.Fprintf(table, "\n%s\t %s\n", Printable(title), strings.Join(spellPoints(points), "\t"))
	return table
}

func (t setTable) add(name string, grades []float64) {
	fmt.Fprintf(t, "  %s\t %s\n", Printable(name), strings.Join(converted(grades, func(grade float64) string { return round(grade, 0.01) }), "\t"))
}

// reason lists the rules by how far they fire. The result itself is the network's.
func (n *RuleNet) reason(m *Model, features []float64, limit int, into *Explanation) {
	r := m.predictor.system.(*netRunner)
	s, words := r.newState(), n.Rules.words(m.Schema())
	into.writeResult = (*Explanation).writeAnswers
	r.run(s, features)
	matches := func(v int) (grades []LabelGrade) {
		for t, label := range r.labels[v] {
			grade, variable := Match(s.sets[v], label), r.Rules.Variable(v)
			if r.isNumber(v) {
				grade = variable.Terms[t].Grade(variable.clamp(features[v]))
			}
			grades = append(grades, LabelGrade{words.labels[v][t], grade})
		}
		return grades
	}
	var moved []string
	for v, x := range features {
		if into.Inputs[v].Grades = matches(v); !r.isNumber(v) {
			into.Inputs[v].Value = "a fuzzy set"
		} else if points := r.Points[v]; len(points) > 0 && points[r.NearestPoint(v, x)] != x {
			moved = append(moved, Printable(into.Inputs[v].Name)+" = "+spellPoints(points)[r.NearestPoint(v, x)])
		}
	}
	if moved != nil {
		into.Notes = append(into.Notes, "The network takes a number at its nearest point: "+strings.Join(moved, ", ")+".")
	}

	var fired []firedRule
	r.fire(s, features, func(block, rule int, firing float64) {
		fired = append(fired, firedRule{Part{Rules: 1, Support: firing}, []drawn{{block: block, rule: rule}}})
	})
	slices.SortStableFunc(fired, func(a, b firedRule) int { return cmp.Compare(b.Support, a.Support) })
	if firing := slices.IndexFunc(fired, func(rule firedRule) bool { return rule.Support == 0 }); firing > 0 {
		limit = min(limit, firing)
	}
	for _, rule := range fired {
		into.addRule(limit, rule.Part, func() Step { return s.rules.spellOut(words, rule) })
	}

	for k, answer := range r.answers(s, into.Prediction) {
		v := len(features) + k
		_, own := r.decide(s, v)
		reasoned := ReasonedAnswer{Answer: answer}
		switch {
		case answer.Doubt != own:
			reasoned.Why = "it follows from an output that is not known"
		case own == Uncovered && s.firings[v] < r.LeastFiring:
			reasoned.Why = fmt.Sprintf("no rule for it fires to %g; the best fires to %.3g", r.LeastFiring, s.firings[v])
		case own == Uncovered:
			reasoned.Why = "its set is empty"
		case own == Undecided:
			reasoned.Why = fmt.Sprintf("no label leads the next by %g", leastLead)
		}
		if answer.Doubt != Uncovered {
			reasoned.Matches = matches(v)
		}
		into.Answers = append(into.Answers, reasoned)
	}
}

// ReasonedAnswer is an answer with its grounds.
type ReasonedAnswer struct {
	Answer
	// Matches has each label's match with the set, if there is a set.
	Matches []LabelGrade
	// Why says in words why the output is not known, if it is not.
	Why string
}

func (e *Explanation) writeAnswers(text io.Writer) {
	for _, answer := range e.Answers {
		if answer.Matches == nil {
			continue
		}
		table := newSetTable(text, answer.Output, answer.Set.Points)
		table.add("concluded", answer.Set.Grades)
		table.Flush()
		fmt.Fprintf(text, "  matches: %s\n", spellGrades(answer.Matches))
	}
	fmt.Fprintln(text)
	for k, answer := range e.Answers {
		fmt.Fprintf(text, "Result: %s is %s", Printable(answer.Output), Printable(answer.Label))
		if value := round(answer.Centroid, precision*e.schema.Outputs[k].Scale); answer.Matches != nil {
			fmt.Fprintf(text, ", with the centroid %s", value)
		} else if finite(answer.Centroid) {
			fmt.Fprintf(text, ", and takes the default %s", value)
		}
		fmt.Fprintln(text, when(answer.Why != "", ": "+answer.Why))
	}
}

// survey is that of the rules which trained the network, fired as the network fires them.
func (n *RuleNet) survey(m *Model) Survey {
	words, runner := n.Rules.words(m.Schema()), m.predictor.system.(*netRunner)
	survey := words.survey(m.Schema())
	for _, stage := range n.Stages {
		survey.Cost += stage.Network.cost()
		for _, rule := range stage.Bank {
			survey.Cost += rule.cost()
		}
	}
	state := runner.newState()
	survey.fire = func(features []float64, fired func(int, float64)) (strongest float64) {
		runner.run(state, features)
		runner.fire(state, features, func(block, rule int, firing float64) {
			strongest = max(strongest, firing)
			fired(words.firsts[block]+rule, firing)
		})
		return strongest
	}
	return survey
}

func (m SetMap) cost() int {
	operations := m.Network.cost()
	if m.Relation != nil {
		operations += len(m.Relation.Matrix)
	}
	for _, part := range m.Parts {
		operations += part.cost()
	}
	return operations
}
