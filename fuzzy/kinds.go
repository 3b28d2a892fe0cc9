package fuzzy

import (
	"embed"
	"iter"
	"reflect"
	"slices"
)

// System is the rule base of one kind of model, in scaled units. *Sugeno is one.
// A kind may also be a preparer, a ruleWriter, approximated, abridgeable, bulky, a rawTaker or convertible, and
// once prepared a setTaker or orderly.
type System interface {
	inferrer

	// check says why the system cannot serve the schema, or is damaged.
	check(Schema) error
	// stored returns the value that a model file holds as JSON, and restore reads that JSON.
	stored() any
	restore(data []byte) error
	// describe yields the rules in the user's units.
	describe(Schema) iter.Seq[Rule]
	// reason fills in the grades of an explanation's inputs, and at most limit of its rules.
	reason(schema Schema, features []float64, limit int, into *Explanation)
	// survey counts the rules and their cost, and says how to fire and to draw them.
	survey(Schema) Survey
}

// kind is a row in the table of model kinds.
type kind struct {
	name  string
	empty func() System
	// sources are the files that, with sharedSources, make the kind an inferrer.
	sources []string
}

var kinds = []kind{
	{"sugeno", func() System { return new(Sugeno) }, []string{"gaussian.go", "sugeno.go"}},
	{"relation", func() System { return new(Relation) }, []string{"norms.go", "relation.go"}},
	{"logic", func() System { return new(Logic) }, []string{"gaussian.go", "sets.go", "defuzzify.go", "norms.go", "logic.go"}},
	{"rulebase", func() System { return new(RuleBase) }, ruleBaseSources},
	{"membership", func() System { return new(Membership) }, []string{"perceptron.go", "membership.go"}},
	{"rulenet", func() System { return new(RuleNet) }, slices.Concat(ruleBaseSources, []string{
		"norms.go", "relation.go", "perceptron.go", "rulenet.go", "rulenet_infer.go",
	})},
}

var ruleBaseSources = []string{
	"gaussian.go", "sets.go", "defuzzify.go", "rulebase.go", "rulebase_terms.go", "rulebase_operators.go",
	"rulebase_plan.go", "rulebase_areas.go", "rulebase_evaluator.go", "rulebase_result.go", "rulebase_infer.go", "rulebase_tree.go",
}

// Generated packages hold a copy of these files, so they keep to Go 1.22 and use no other file.
//
//go:embed schema.go predictor.go gaussian.go sets.go defuzzify.go norms.go
//go:embed sugeno.go relation.go logic.go
//go:embed rulebase.go rulebase_terms.go rulebase_operators.go rulebase_plan.go rulebase_areas.go
//go:embed rulebase_evaluator.go rulebase_result.go rulebase_infer.go rulebase_tree.go
//go:embed perceptron.go membership.go rulenet.go rulenet_infer.go
var sourceFiles embed.FS

var sharedSources = []string{"schema.go", "predictor.go"}

func kindOf(system System) (kind, bool) {
	return findKind(func(k kind) bool { return reflect.TypeOf(k.empty()) == reflect.TypeOf(system) })
}

func findKind(match func(kind) bool) (kind, bool) {
	if i := slices.IndexFunc(kinds, match); i >= 0 {
		return kinds[i], true
	}
	return kind{}, false
}

// InferenceSource returns, by file name, the source of this package that predicts with the
// model's kind. Code generators copy it, so that no formula is written twice.
func (m *Model) InferenceSource() map[string]string {
	files := map[string]string{}
	for _, name := range slices.Concat(sharedSources, m.kind.sources) {
		text, err := sourceFiles.ReadFile(name)
		if err != nil {
			panic("fuzzy: the table of kinds names a file that is not embedded: " + name)
		}
		files[name] = string(text)
	}
	return files
}
