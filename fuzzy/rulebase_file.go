package fuzzy

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
)

// ruleBaseFile is the "system" of a model file of the kind "rulebase".
type ruleBaseFile struct {
	Name      string         `json:"name,omitempty"`
	Fuzzylite bool           `json:"fuzzylite,omitempty"`
	Inputs    []variableFile `json:"inputs"`
	Outputs   []outputFile   `json:"outputs"`
	Blocks    []blockFile    `json:"blocks"`
}

type variableFile struct {
	Name     string     `json:"name"`
	Min      unbounded  `json:"min"`
	Max      unbounded  `json:"max"`
	Clamp    bool       `json:"clamp,omitempty"`
	Disabled bool       `json:"disabled,omitempty"`
	Terms    []termFile `json:"terms"`
}

type outputFile struct {
	Aggregation  Operator        `json:"aggregation,omitempty"`
	Defuzzifier  Defuzzification `json:"defuzzifier"`
	Resolution   int             `json:"resolution,omitempty"`
	Default      *float64        `json:"default,omitempty"`
	HoldPrevious bool            `json:"hold_previous,omitempty"`
	Extrapolate  bool            `json:"extrapolate,omitempty"`
	Fuzzylite7   bool            `json:"fuzzylite7,omitempty"`
	variableFile
}

type blockFile struct {
	Name        string       `json:"name,omitempty"`
	And         Operator     `json:"and,omitempty"`
	Or          Operator     `json:"or,omitempty"`
	Implication Operator     `json:"implication,omitempty"`
	WeighSets   bool         `json:"weigh_sets,omitempty"`
	Activation  string       `json:"activation,omitempty"`
	Activates   int          `json:"activation_rules,omitempty"`
	Threshold   float64      `json:"activation_threshold,omitempty"`
	Disabled    bool         `json:"disabled,omitempty"`
	Clauses     []clauseFile `json:"clauses"`
	Rules       codesFile    `json:"rules"`
	Weights     *matrix      `json:"weights,omitempty"`
}

// unbounded is a number that may be "inf" or "-inf".
type unbounded float64

func (u unbounded) MarshalJSON() ([]byte, error) {
	switch {
	case math.IsInf(float64(u), 1):
		return []byte(`"inf"`), nil
	case math.IsInf(float64(u), -1):
		return []byte(`"-inf"`), nil
	}
	return json.Marshal(float64(u))
}

func (u *unbounded) UnmarshalJSON(data []byte) error {
	switch string(data) {
	case `"inf"`:
		*u = unbounded(math.Inf(1))
	case `"-inf"`:
		*u = unbounded(math.Inf(-1))
	case "null":
		return errors.New("null stands where a number should")
	default:
		return json.Unmarshal(data, (*float64)(u))
	}
	return nil
}

// writeTuple writes the members as a list, without the last if that is optional.
func writeTuple(withLast bool, members ...any) ([]byte, error) {
	if !withLast {
		members = members[:len(members)-1]
	}
	return json.Marshal(members)
}

// readTuple reads a list into the members, of which the last is optional.
func readTuple(data []byte, members ...any) error {
	var parts []json.RawMessage
	if err := json.Unmarshal(data, &parts); err != nil {
		return err
	}
	if len(parts) != len(members) && len(parts) != len(members)-1 {
		return fmt.Errorf("%.60s has the wrong number of parts", data)
	}
	for i, part := range parts {
		if string(part) == "null" {
			return fmt.Errorf("%.60s holds null", data)
		}
		if err := json.Unmarshal(part, members[i]); err != nil {
			return err
		}
	}
	return nil
}

// termFile is [name, shape, parameters] with an optional height.
type termFile Term

func (t termFile) MarshalJSON() ([]byte, error) {
	return writeTuple(t.Height != 0, t.Name, t.Shape, converted(t.Parameters, func(p float64) unbounded { return unbounded(p) }), t.Height)
}

func (t *termFile) UnmarshalJSON(data []byte) error {
	var parameters []unbounded
	err := readTuple(data, &t.Name, &t.Shape, &parameters, &t.Height)
	t.Parameters = converted(parameters, func(p unbounded) float64 { return float64(p) })
	return err
}

// clauseFile is [variable, term] with optional hedges.
type clauseFile Clause

func (c clauseFile) MarshalJSON() ([]byte, error) {
	return writeTuple(c.Hedges != "", c.Variable, c.Term, c.Hedges)
}

func (c *clauseFile) UnmarshalJSON(data []byte) error {
	return readTuple(data, &c.Variable, &c.Term, &c.Hedges)
}

// codesFile holds a block's Codes: a list for each rule or, if there are many, base64 of signed
// varints in which each rule follows its length.
type codesFile struct{ codes, ends []int32 }

func (f codesFile) MarshalJSON() ([]byte, error) {
	block := RuleBlock{Codes: f.codes, Ends: f.ends}
	if len(f.codes) <= largestPlainMatrix {
		rules := make([][]int32, block.Len())
		for r := range rules {
			rules[r] = block.codes(r)
		}
		return json.Marshal(rules)
	}
	packed := make([]byte, 0, len(f.codes)+len(f.ends))
	for r := range block.Len() {
		packed = binary.AppendVarint(packed, int64(len(block.codes(r))))
		for _, code := range block.codes(r) {
			packed = binary.AppendVarint(packed, int64(code))
		}
	}
	return json.Marshal(packed)
}

func (f *codesFile) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return f.unpack(data)
	}
	var rules [][]unbounded
	if err := json.Unmarshal(data, &rules); err != nil {
		return err
	}
	for _, rule := range rules {
		for _, code := range rule {
			if unbounded(int32(code)) != code {
				return errDamagedRule
			}
			f.codes = append(f.codes, int32(code))
		}
		f.ends = append(f.ends, int32(len(f.codes)))
	}
	return nil
}

func (f *codesFile) unpack(data []byte) error {
	var packed []byte
	if err := json.Unmarshal(data, &packed); err != nil {
		return err
	}
	f.codes = make([]int32, 0, len(packed))
	for left := int64(0); len(packed) > 0 || left > 0; {
		number, size := binary.Varint(packed)
		if size <= 0 || number != int64(int32(number)) || left == 0 && number <= 0 {
			return errDamagedRule
		}
		if packed = packed[size:]; left == 0 {
			left = number
			continue
		}
		if f.codes, left = append(f.codes, int32(number)), left-1; left == 0 {
			f.ends = append(f.ends, int32(len(f.codes)))
		}
	}
	f.codes = slices.Clip(f.codes)
	return nil
}

func storeVariable(v Variable) variableFile {
	return variableFile{v.Name, unbounded(v.Min), unbounded(v.Max), v.Clamp, v.Disabled, converted(v.Terms, func(t Term) termFile { return termFile(t) })}
}

func (f variableFile) restore() Variable {
	return Variable{f.Name, float64(f.Min), float64(f.Max), converted(f.Terms, func(t termFile) Term { return Term(t) }), f.Clamp, f.Disabled}
}

func storeOutput(v OutputVariable) outputFile {
	file := outputFile{
		v.Aggregation, v.Defuzzifier, v.Resolution, nil, v.HoldPrevious, v.Extrapolate, v.Fuzzylite7,
		storeVariable(v.Variable),
	}
	if v.HasDefault {
		file.Default = &v.Default
	}
	return file
}

func (f outputFile) restore() OutputVariable {
	v := OutputVariable{
		Variable: f.variableFile.restore(), Aggregation: f.Aggregation, Defuzzifier: f.Defuzzifier,
		Resolution: f.Resolution, HoldPrevious: f.HoldPrevious, Extrapolate: f.Extrapolate, Fuzzylite7: f.Fuzzylite7,
	}
	if f.Default != nil {
		v.Default, v.HasDefault = *f.Default, true
	}
	return v
}

func storeBlock(b RuleBlock) blockFile {
	file := blockFile{
		b.Name, b.And, b.Or, b.Implication, b.WeighSets, b.Activation.Method, b.Activation.Rules, b.Activation.Threshold, b.Disabled,
		converted(b.Clauses, func(c Clause) clauseFile { return clauseFile(c) }), codesFile{b.Codes, b.Ends}, nil,
	}
	if len(b.Weights) > 0 {
		file.Weights = &matrix{b.Weights, []int{len(b.Weights)}}
	}
	return file
}

func (f blockFile) restore() RuleBlock {
	b := RuleBlock{
		Name: f.Name, And: f.And, Or: f.Or, Implication: f.Implication, WeighSets: f.WeighSets, Disabled: f.Disabled,
		Activation: Activation{f.Activation, f.Activates, f.Threshold},
		Clauses:    converted(f.Clauses, func(c clauseFile) Clause { return Clause(c) }), Codes: f.Rules.codes, Ends: f.Rules.ends,
	}
	if f.Weights != nil {
		b.Weights = append([]float64{}, f.Weights.values...)
	}
	return b
}

func (b *RuleBase) stored() any {
	return ruleBaseFile{b.Name, b.Fuzzylite, converted(b.Inputs, storeVariable), converted(b.Outputs, storeOutput), converted(b.Blocks, storeBlock)}
}

func (b *RuleBase) restore(data []byte) error {
	var file ruleBaseFile
	if err := decodeStrictly(data, &file); err != nil {
		return err
	}
	*b = RuleBase{
		Name: file.Name, Fuzzylite: file.Fuzzylite, Inputs: converted(file.Inputs, variableFile.restore),
		Outputs: converted(file.Outputs, outputFile.restore), Blocks: converted(file.Blocks, blockFile.restore),
	}
	return nil
}
