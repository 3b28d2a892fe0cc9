package cpu

import (
	"slices"

	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/cpu/internal/simd"
)

// circuit is a kernels.CircuitJob as a list of actions on a tile. Its lanes run across rows.
type circuit struct {
	loops   *simd.RuleSet
	job     kernels.CircuitJob
	actions []func(*circuitScratch, tile)
	tallies []*tally
	// The ports that gates weigh by lie end to end in table, and those that they total in the sums.
	table   []float32
	offsets map[int]int32
	totals  []int
	sums    []simd.Tile // for each part
	work    int         // for a row
}

type circuitScratch struct {
	slots          []float32
	picked, placed [simd.SlotRows]uint32 // the rows of the data, through the shuffle and not
	tallies        []*tallyScratch
}

func (s *circuitScratch) slot(slot int32) *[simd.SlotRows]float32 {
	return (*[simd.SlotRows]float32)(s.slots[int(slot)*simd.SlotRows:])
}

func (p *program) Circuit(job kernels.CircuitJob) {
	c := &circuit{loops: &p.loops.Rules, job: job, offsets: map[int]int32{}, totals: job.PortsOf(kernels.GateTotal)}
	tables := job.PortsOf(kernels.GateWeigh)
	c.table = make([]float32, c.layOut(tables))
	sums := c.layOut(c.totals)
	for _, sweep := range job.Sweeps {
		c.addSweep(sweep)
	}
	cut := newPartition(job.Rows, rowCost{work: c.work, scratch: 1, sums: sums}).withTiles(simd.SlotRows)
	c.sums = newTiles(cut.parts, 1, sums)

	if tables != nil {
		p.serial(func() {
			for _, port := range tables {
				copy(c.table[c.offsets[port]:], values(job.Ports[port].Data))
			}
		})
	}
	shuffled := p.newPicker(job.Pool > 0, job.Pool)
	eachTile(p, cut, perWorker(p, c.newScratch), func(s *circuitScratch, t tile) {
		if !t.later {
			clear(c.sums[t.part].Data)
		}
		picker{}.pick(s.placed[:t.rows], t.first)
		if job.Pool > 0 {
			shuffled.pick(s.picked[:t.rows], t.first)
		}
		clear(s.slot(kernels.SlotLive)[copy(s.slot(kernels.SlotLive)[:t.rows], s.slot(kernels.SlotOne)[:]):])
		for _, act := range c.actions {
			act(s, t)
		}
	})
	if c.totals != nil {
		p.serial(func() {
			all := addParts(p.loops, c.sums, 0, 1).Data
			for _, port := range c.totals {
				copy(values(job.Ports[port].Data), all[c.offsets[port]:])
			}
		})
	}
}

// layOut puts ports end to end, and returns their length.
func (c *circuit) layOut(ports []int) (length int) {
	for _, port := range ports {
		c.offsets[port] = int32(length)
		length += c.job.Ports[port].Data.Len()
	}
	return length
}

func (c *circuit) newScratch() *circuitScratch {
	s := &circuitScratch{slots: aligned[float32](c.job.Slots * simd.SlotRows)}
	fill(s.slot(kernels.SlotOne)[:], 1)
	for _, t := range c.tallies {
		s.tallies = append(s.tallies, t.newScratch())
	}
	return s
}

// addSweep makes one action of each run of banks that the vector loops serve.
func (c *circuit) addSweep(sweep kernels.Sweep) {
	var code []int32
	flush := func() {
		if code != nil {
			run := slices.Concat(code, []int32{simd.EndOfGates})
			c.actions = append(c.actions, func(s *circuitScratch, t tile) {
				c.loops.Gates(s.slots, run, c.table, c.sums[t.part].Data, sweep.Turns, sweep.Stride)
			})
		}
		c.work, code = c.work+len(code)*sweep.Turns, nil
	}
	for _, bank := range sweep.Banks {
		if bank.Kind <= kernels.GateLog2 {
			code = c.encode(code, bank)
		} else {
			flush()
			c.actions = append(c.actions, c.action(bank))
		}
	}
	flush()
}

func (c *circuit) encode(code []int32, bank kernels.Bank) []int32 {
	code = append(code, int32(bank.Kind), int32(len(bank.Gates)))
	for _, gate := range bank.Gates {
		gate = bank.Kind.Spread(gate, simd.SlotRows)
		if bank.Kind == kernels.GateTotal {
			gate.To += c.offsets[bank.Port]
		}
		for i := 1; i < len(gate.From) && bank.Kind == kernels.GateWeigh; i += 2 {
			gate.From[i] += c.offsets[bank.Port]
		}
		code = append(append(code, gate.To, int32(len(gate.From))), gate.From...)
	}
	return code
}

func (c *circuit) action(bank kernels.Bank) func(*circuitScratch, tile) {
	if bank.Tally != nil {
		return c.tallyAction(bank)
	}
	port := c.job.Ports[bank.Port]
	data := values(port.Data)
	c.work += simd.Lanes * len(bank.Gates)
	if bank.Kind == kernels.GateWrite {
		return func(s *circuitScratch, t tile) {
			for _, gate := range bank.Gates {
				column := data[t.first*port.Cols+int(gate.To):]
				for i, v := range s.slot(gate.From[0])[:t.rows] {
					column[i*port.Cols] = v
				}
			}
		}
	}
	padded := c.totals != nil // without totals, nothing reads the padding
	return func(s *circuitScratch, t tile) {
		rows := s.placed[:t.rows]
		if port.Picked {
			rows = s.picked[:t.rows]
		}
		for _, gate := range bank.Gates {
			slot, column := s.slot(gate.To), data[gate.From[0]:]
			for i, row := range rows {
				slot[i] = column[int(row)*port.Cols]
			}
			for n := t.rows; n < simd.SlotRows && padded; n *= 2 {
				copy(slot[n:], slot[:n])
			}
		}
	}
}

func (c *circuit) tallyAction(bank kernels.Bank) func(*circuitScratch, tile) {
	index := slices.IndexFunc(c.tallies, func(t *tally) bool { return t.Tally == bank.Tally })
	if index < 0 {
		index, c.tallies = len(c.tallies), append(c.tallies, &tally{bank.Tally, bank.Tally.Plan(simd.Lanes, simd.TallyWords...), c.loops, bank.Tally.Floor()})
	}
	rules, slots := c.tallies[index], bank.Gates[0].From
	c.work += 4 * len(rules.Masks)
	if bank.Kind == kernels.GateTally {
		return func(s *circuitScratch, t tile) { rules.forward(s, s.tallies[index], slots, t.rows) }
	}
	return func(s *circuitScratch, t tile) {
		rules.backward(s, s.tallies[index], slots[rules.Terms:], t.rows)
	}
}
