package fuzzy

import (
	"fmt"
	"slices"
	"strings"
)

// Norms is a choice of operators for AND (a t-norm) and OR (a t-conorm).
type Norms uint8

const (
	// MinMax is min(a, b) and max(a, b).
	MinMax Norms = iota
	// MaxProduct is ab and max(a, b).
	MaxProduct
	// Product is ab and a + b - ab.
	Product
	// Lukasiewicz is max(0, a + b - 1) and min(1, a + b).
	Lukasiewicz
)

var normsNames = []string{"min-max", "max-product", "product", "lukasiewicz"}

// And is the t-norm.
func (n Norms) And(a, b float64) float64 {
	switch n {
	case MinMax:
		return min(a, b)
	case Lukasiewicz:
		return max(0, min(a, b)-(1-max(a, b))) // exact if either is 1
	}
	return a * b
}

// Or is the t-conorm.
func (n Norms) Or(a, b float64) float64 {
	switch n {
	case Product:
		return max(a, b) + min(a, b)*(1-max(a, b)) // exact if either is 0 or 1
	case Lukasiewicz:
		return min(1, a+b)
	}
	return max(a, b)
}

// String is min-max, max-product, product or lukasiewicz.
func (n Norms) String() string {
	if n > Lukasiewicz {
		return fmt.Sprintf("Norms(%d)", uint8(n))
	}
	return normsNames[n]
}

// MarshalText writes the name that String gives.
func (n Norms) MarshalText() ([]byte, error) { return []byte(n.String()), nil }

// UnmarshalText reads the name that String gives.
func (n *Norms) UnmarshalText(text []byte) error {
	i := slices.Index(normsNames, string(text))
	if i < 0 {
		return fmt.Errorf("there are no norms %q: choose from %s", text, strings.Join(normsNames, ", "))
	}
	*n = Norms(i)
	return nil
}
