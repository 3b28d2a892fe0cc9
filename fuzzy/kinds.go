package fuzzy

import (
	"embed"
	"io/fs"
	"reflect"
)

// System is the rules of one kind of model, in scaled units. *Sugeno is one.
//
// These methods and a row in kinds are all that a kind needs: it is then stored as its own JSON,
// and can be listed, explained, scored, reported on and exported. It may also be
//
//	a classifier     whose scores of the classes are not yet what a prediction reports
//	a preparer       which infers faster with tables; those may be a setTaker, or orderly
//	a rawTaker       which works in the user's units
//	storable         in a layout of its own, and bulky if a matrix is huge
//	a ruleWriter     with its own layout of the rules, which may be abridgeable or approximated
//	convertible      to a RuleBase, and so to .fis and .fll
type System interface {
	inferrer

	// check says why the system cannot serve the schema, or is damaged.
	check(Schema) error
	// survey counts the rules of the model that the system belongs to, and says how to fire them
	// and to put them into words.
	survey(*Model) Survey
	// reason fills in the grades of an explanation's inputs, and at most limit of its rules.
	reason(m *Model, features []float64, limit int, into *Explanation)
}

// kinds makes an empty system of each kind, by its name in a model file.
var kinds = map[string]func() System{
	"sugeno":     func() System { return new(Sugeno) },
	"relation":   func() System { return new(Relation) },
	"logic":      func() System { return new(Logic) },
	"rulebase":   func() System { return new(RuleBase) },
	"membership": func() System { return new(Membership) },
	"rulenet":    func() System { return new(RuleNet) },
}

func kindOf(system System) (name string, ok bool) {
	for name, empty := range kinds {
		if reflect.TypeOf(empty()) == reflect.TypeOf(system) {
			return name, true
		}
	}
	return "", false
}

//go:embed engine_*.go
var engine embed.FS

// Engine holds the files of this package that predict. Code generators copy those that a model
// needs, so that no formula is written twice. They keep to Go 1.22, and use no other file.
func Engine() fs.FS { return engine }
