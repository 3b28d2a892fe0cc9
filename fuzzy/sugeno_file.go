package fuzzy

import (
	"errors"
	"fmt"
)

func (s *Sugeno) check(schema Schema) error {
	switch {
	case len(s.Sets) != schema.Features():
		return fmt.Errorf("there are sets for %d features, but the inputs make %d", len(s.Sets), schema.Features())
	case s.Outputs != schema.Width():
		return fmt.Errorf("the rules have %d outputs, but the columns need %d", s.Outputs, schema.Width())
	case s.Order != 0 && s.Order != 1:
		return fmt.Errorf("the order is %d; it must be 0 or 1", s.Order)
	case !finite(s.Conclusions...):
		return errors.New("a conclusion is NaN or infinite")
	}
	rules := 1.0 // a float cannot wrap around, however large the grid
	for d, name := range schema.FeatureNames() {
		sets := s.Sets[d]
		if len(sets) == 0 || !s.Grid && len(sets) != len(s.Sets[0]) {
			return fmt.Errorf("feature %q has the wrong number of sets (%d)", name, len(sets))
		}
		for _, set := range sets {
			if !finite(set.Centre, set.Width) || set.Width <= 0 {
				return fmt.Errorf("feature %q has a set with centre %g and width %g", name, set.Centre, set.Width)
			}
		}
		if s.Grid || d == 0 {
			rules *= float64(len(sets))
		}
	}
	if want := rules * float64(s.Outputs*(s.Order*len(s.Sets)+1)); want != float64(len(s.Conclusions)) {
		return fmt.Errorf("%.0f rules need %.0f numbers in their conclusions, not %d", rules, want, len(s.Conclusions))
	}
	return nil
}

// sugenoFile is the "system" of a model file of the kind "sugeno".
type sugenoFile struct {
	Order       int    `json:"order"`
	Grid        bool   `json:"grid"`
	Averaged    bool   `json:"averaged"`
	Outputs     int    `json:"outputs"`
	SetCounts   []int  `json:"set_counts"`
	Centres     matrix `json:"centres"`
	Widths      matrix `json:"widths"`
	Conclusions matrix `json:"conclusions"`
}

func (s *Sugeno) stored() any {
	var counts []int
	var centres, widths []float64
	for _, sets := range s.Sets {
		counts = append(counts, len(sets))
		for _, set := range sets {
			centres, widths = append(centres, set.Centre), append(widths, set.Width)
		}
	}
	return sugenoFile{
		Order: s.Order, Grid: s.Grid, Averaged: s.Averaged, Outputs: s.Outputs, SetCounts: counts,
		Centres:     matrix{centres, counts},
		Widths:      matrix{widths, counts},
		Conclusions: matrix{s.Conclusions, []int{len(s.conclusion(0, 0))}},
	}
}

func (s *Sugeno) restore(data []byte) error {
	var file sugenoFile
	if err := decodeStrictly(data, &file); err != nil {
		return err
	}
	*s = Sugeno{Order: file.Order, Grid: file.Grid, Averaged: file.Averaged, Outputs: file.Outputs, Conclusions: file.Conclusions.values}
	mismatch := errors.New("the centres and widths do not match set_counts")
	centres, widths := file.Centres.values, file.Widths.values
	for _, count := range file.SetCounts {
		if count < 0 || count > min(len(centres), len(widths)) {
			return mismatch
		}
		sets := make([]Gaussian, count)
		for i := range sets {
			sets[i] = Gaussian{centres[i], widths[i]}
		}
		s.Sets, centres, widths = append(s.Sets, sets), centres[count:], widths[count:]
	}
	if len(centres)+len(widths) > 0 {
		return mismatch
	}
	return nil
}
