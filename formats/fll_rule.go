package formats

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

var (
	fllHedges    = []string{"not", "very", "somewhat", "extremely", "seldom"}
	fllRuleWords = append(strings.Fields("if is then and or with any"), fllHedges...)
)

// ruleParser reads
//
//	rule    = "if" any "then" clause {"and" clause} ["with" number]
//	any     = all {"or" all}
//	all     = part {"and" part}
//	part    = clause | "(" any ")"
//	clause  = variable "is" {hedge} (term | "any")
type ruleParser struct {
	base      *fuzzy.RuleBase
	variables map[string]int
	terms     []map[string]int // of each variable
	words     []string         // those not yet read
}

var spaceBrackets = strings.NewReplacer("(", " ( ", ")", " ) ")

func (p *ruleParser) parse(text string) (rule fuzzy.IfThen, err error) {
	p.words, rule.Weight = strings.Fields(spaceBrackets.Replace(text)), 1
	if err := p.expect("if"); err != nil {
		return rule, err
	}
	if rule.If, err = p.anyOf(0); err != nil {
		return rule, err
	}
	if err := p.expect("then"); err != nil {
		return rule, err
	}
	for more := true; more; more = p.take("and") {
		name := p.peek()
		clause, err := p.clause()
		if err != nil {
			return rule, err
		}
		if clause.Variable < len(p.base.Inputs) {
			return rule, fmt.Errorf("%q is an input, so a rule cannot conclude it", name)
		}
		rule.Then = append(rule.Then, clause)
	}
	if p.take("with") {
		if rule.Weight, err = strconv.ParseFloat(p.peek(), 64); err != nil {
			return rule, p.unexpected("a weight")
		}
		p.words = p.words[1:]
	}
	if len(p.words) > 0 {
		return rule, p.unexpected("the end of the rule")
	}
	return rule, nil
}

func (p *ruleParser) peek() string {
	if len(p.words) == 0 {
		return ""
	}
	return p.words[0]
}

func (p *ruleParser) take(word string) bool {
	if p.peek() != word {
		return false
	}
	p.words = p.words[1:]
	return true
}

func (p *ruleParser) expect(word string) error {
	if !p.take(word) {
		return p.unexpected(strconv.Quote(word))
	}
	return nil
}

func (p *ruleParser) unexpected(wanted string) error {
	word := p.peek()
	if word == "" {
		return fmt.Errorf("it ends where it needs %s", wanted)
	}
	if lower := strings.ToLower(word); lower != word && slices.Contains(fllRuleWords, lower) {
		return fmt.Errorf("it has %q, and the words of rules are in lower case", word)
	}
	return fmt.Errorf("it has %s where it needs %s", excerpt(word), wanted)
}

func (p *ruleParser) unknownVariable() error {
	var names []string
	for i := range p.terms {
		name := p.base.Variable(i).Name
		if words := strings.Fields(spaceBrackets.Replace(name)); len(words) > 1 && words[0] == p.peek() {
			return fmt.Errorf("the name %s has a blank or a bracket, which a rule cannot have; use _", excerpt(name))
		}
		names = append(names, name)
	}
	return p.unexpected("the name of a variable: " + choices(p.peek(), names))
}

func (p *ruleParser) unknownTerm(v *fuzzy.Variable) error {
	var names []string
	for _, term := range v.Terms {
		names = append(names, term.Name)
	}
	return p.unexpected(fmt.Sprintf("a term of %q: %s", v.Name, choices(p.peek(), names)))
}

func (p *ruleParser) anyOf(depth int) (fuzzy.Premise, error) {
	first, err := p.allOf(depth)
	if err != nil || p.peek() != "or" {
		return first, err
	}
	premise := fuzzy.Premise{Or: true}
	for include(&premise, first); p.take("or"); {
		next, err := p.allOf(depth)
		if err != nil {
			return premise, err
		}
		include(&premise, next)
	}
	return premise, nil
}

func (p *ruleParser) allOf(depth int) (premise fuzzy.Premise, err error) {
	for more := true; more; more = p.take("and") {
		if !p.take("(") {
			clause, err := p.clause()
			if err != nil {
				return premise, err
			}
			premise.Clauses = append(premise.Clauses, clause)
			continue
		}
		if 2*depth >= fuzzy.DeepestPremise {
			return premise, errors.New("the brackets are nested too deeply")
		}
		group, err := p.anyOf(depth + 1)
		if err != nil {
			return premise, err
		}
		if err := p.expect(")"); err != nil {
			return premise, err
		}
		include(&premise, group)
	}
	if len(premise.Clauses) == 0 && len(premise.Groups) == 1 {
		return premise.Groups[0], nil
	}
	return premise, nil
}

// include adds a part to a premise, as a group only if it needs brackets.
func include(premise *fuzzy.Premise, part fuzzy.Premise) {
	if part.Or != premise.Or && len(part.Clauses)+len(part.Groups) > 1 {
		premise.Groups = append(premise.Groups, part)
		return
	}
	premise.Clauses, premise.Groups = append(premise.Clauses, part.Clauses...), append(premise.Groups, part.Groups...)
}

func (p *ruleParser) clause() (clause fuzzy.Clause, err error) {
	var known bool
	if clause.Variable, known = p.variables[p.peek()]; !known {
		return clause, p.unknownVariable()
	}
	p.words = p.words[1:]
	if err := p.expect("is"); err != nil {
		return clause, err
	}
	hedges := 0
	for hedges < len(p.words) && slices.Contains(fllHedges, p.words[hedges]) {
		hedges++
	}
	if hedges > 0 && !p.isTerm(clause.Variable, hedges) && p.isTerm(clause.Variable, hedges-1) {
		hedges-- // a term such as "seldom"
	}
	clause.Hedges, p.words = fuzzy.Hedges(strings.Join(p.words[:hedges], " ")), p.words[hedges:]
	if p.take("any") {
		clause.Term = fuzzy.AnyTerm
		return clause, nil
	}
	if clause.Term, known = p.terms[clause.Variable][p.peek()]; !known {
		return clause, p.unknownTerm(p.base.Variable(clause.Variable))
	}
	p.words = p.words[1:]
	return clause, nil
}

// isTerm reports whether a word that is still to be read names a term of the variable.
func (p *ruleParser) isTerm(variable, word int) bool {
	if word >= len(p.words) {
		return false
	}
	_, known := p.terms[variable][p.words[word]]
	return known || p.words[word] == "any"
}
