package kernels

import "slices"

// RuleBaseKernels run rule bases over named terms.
type RuleBaseKernels interface {
	// Circuit runs a circuit on every row of a job.
	Circuit(job CircuitJob)
	// Links passes rows through a full rule matrix. It writes Σ_n f[n][r]·Targets[n][j] as
	// labels × rules, and each rule's largest f. It never stores rows × rules values.
	Links(links, peaks Buffer, job LinkJob)
}

// LinkJob fires every combination of terms: f is the minimum or the product of a rule's grades.
// A firing under [FaintestLink] counts as 0.
type LinkJob struct {
	Grades  Matrix // rows × terms, none over 1
	Targets Matrix // rows × labels, none under 0
	Grid    Grid
	Product bool
}

// FaintestLink is about 1e-12.
const FaintestLink = 0x1p-40

// CircuitJob is a circuit with the memory that its gates name.
type CircuitJob struct {
	*Circuit
	Ports []Port
	Rows  int // under 2³¹
	// Pool, if not 0, is the number of rows from which [Shuffle] picks the step's Rows.
	Pool int
}

// Port is a matrix that gates of one kind use. A picked one is read through the shuffle.
type Port struct {
	Matrix
	Picked bool
}

// Circuit is a straight-line program for one row, over numbered slots. Package kernels/circuit
// builds circuits from formulas, and derives their gradients.
type Circuit struct {
	Slots  int
	Sweeps []Sweep
}

// Back ends run rows in tiles, and pad the last with copies of a row. SlotOne holds 1, and SlotLive
// holds 1 on a row and 0 on a copy, so that a circuit can keep the copies out of its totals.
const (
	SlotOne = iota
	SlotLive
)

// Sweep is a list of banks that runs Turns times. Each turn adds Stride to every place. With several
// turns, it has no kind after GateLog2.
type Sweep struct {
	Turns, Stride int
	Banks         []Bank
}

// Bank is gates of one kind. Banks of one Level are neighbours, and none of their gates writes
// what another reads or writes, so they may run in any order.
type Bank struct {
	Kind        GateKind
	Level, Port int
	Tally       *Tally
	Gates       []Gate
}

// Gate is one operation. Its kind says what the numbers stand for.
type Gate struct {
	To   int32
	From []int32
}

// GateKind names an operation. Below, a to d are slots, f is the bits of a float32, and k is a place
// in the port's data. Dots repeat what is before them. Results under 2⁻¹²⁶ may become 0.
type GateKind int32

// The kinds of gate, with their From and their effect.
const (
	GateScale     GateKind = iota // (a, f)…: To = Σ a·f; To may be one of them
	GateWeigh                     // (a, k)…: To = Σ a·port[k]
	GateMultiply                  // (a, b)…: To = Σ a·b
	GateTotal                     // (a, b)…: port[To] = Σ a·b over the rows too; the rest of the port is 0
	GateRoute                     // a, (b, c)…: To = Σ c where b = a
	GateMin                       // a…
	GateMax                       // a…
	GateSelect                    // a, b, c, d: To = c if a < b, or else d
	GateDivide                    // a, b: To = a/b, or 0 if b is 0
	GateExp2                      // a, f: To = 2^min(a·f, 126)
	GateLog2                      // a: To = log₂ max(a, 2⁻¹²⁶)
	GateRead                      // column: To = port[row][column]
	GateWrite                     // a: port[row][To] = a
	GateTally                     // the grades, then slots for the sums: see [Tally]
	GateTallyBack                 // the grades, the gradients by the sums, any sum, then slots for the gradients by the grades
)

// Spread returns a copy of a gate in which every slot is multiplied by pitch.
func (k GateKind) Spread(g Gate, pitch int32) Gate {
	if g.From = slices.Clone(g.From); k != GateTotal && k != GateWrite {
		g.To *= pitch
	}
	step := 1
	if k == GateScale || k == GateWeigh || k == GateExp2 {
		step = 2
	}
	for i := 0; i < len(g.From) && k != GateRead; i += step {
		g.From[i] *= pitch
	}
	return g
}

// PortsOf lists, each once, the ports that gates of one kind use.
func (c *Circuit) PortsOf(kind GateKind) (ports []int) {
	for _, sweep := range c.Sweeps {
		for _, bank := range sweep.Banks {
			if bank.Kind == kind && !slices.Contains(ports, bank.Port) {
				ports = append(ports, bank.Port)
			}
		}
	}
	return ports
}
