package circuit

import (
	"cmp"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// Compile orders the gates that the roots need, and uses slots again once they are free. A loop
// stores nothing for its backward pass, which works each turn out afresh.
func Compile(roots []Value) *kernels.Circuit {
	sweeps := schedule(roots)
	markFreed(sweeps)
	a := allocator{slots: map[Value]int32{}, count: kernels.SlotLive + 1}
	c := new(kernels.Circuit)
	for _, s := range sweeps {
		sweep := kernels.Sweep{Turns: 1}
		if s.loop != nil {
			sweep.Turns, sweep.Stride = s.loop.Turns, s.loop.Columns
		}
		for i, level := range s.levels {
			sweep.Banks = append(sweep.Banks, a.banks(level, i)...)
		}
		c.Sweeps = append(c.Sweeps, sweep)
	}
	c.Slots = int(a.count)
	return c
}

type sweep struct {
	loop   *Loop
	levels []*level
}

type level struct {
	steps []step
	freed []Value // not needed after it
}

// step is a gate, with the values that it sets afresh.
type step struct {
	*node
	to   Value
	sets []Value
}

// schedule alternates a plain sweep with the loops that it makes ready.
func schedule(roots []Value) (sweeps []sweep) {
	all := closure(roots, func(n Value) bool { return n.kind != kindGiven })
	phases, last := map[Value]int{}, 0
	for _, n := range all {
		for _, operand := range n.in {
			phase := phases[operand]
			if operand.over != nil {
				phase++
			}
			phases[n] = max(phases[n], phase)
		}
		last = max(last, phases[n])
	}
	for phase := range last + 1 {
		var plain []Value
		var loops []*Loop
		ends := map[*Loop][]Value{}
		for _, n := range all {
			if phases[n] != phase {
				continue
			}
			if n.loop == nil {
				plain = append(plain, n)
			}
			if loop := cmp.Or(n.over, n.loop); n.over != nil || n.loop != nil && n.kind == kernels.GateTotal {
				if ends[loop] == nil {
					loops = append(loops, loop)
				}
				ends[loop] = append(ends[loop], n)
			}
		}
		sweeps = append(sweeps, arrange(nil, plain))
		for _, loop := range loops {
			inside := func(n Value) bool { return n.loop == loop || n.over == loop && phases[n] == phase }
			sweeps = append(sweeps, arrange(loop, closure(ends[loop], inside)))
		}
	}
	return slices.DeleteFunc(sweeps, func(s sweep) bool { return s.levels == nil })
}

// depthFirst orders nodes so that each comes just before it is first needed.
func depthFirst(nodes []Value) (ordered []Value) {
	waiting, used := map[Value]bool{}, map[Value]bool{}
	for _, n := range nodes {
		waiting[n] = true
		for _, operand := range n.in {
			used[operand] = true
		}
	}
	var visit func(Value)
	visit = func(n Value) {
		if waiting[n] {
			waiting[n] = false
			for _, operand := range n.in {
				visit(operand)
			}
			ordered = append(ordered, n)
		}
	}
	for _, n := range nodes {
		if !used[n] {
			visit(n)
		}
	}
	return ordered
}

// arrange sorts the nodes of a sweep into levels, a window at a time. Within a window each runs as
// early as it can, so that levels are wide; the windows keep short-lived values in cache.
func arrange(loop *Loop, nodes []Value) sweep {
	const window = 384
	s, ready, start := sweep{loop: loop}, map[Value]int{}, 0
	for i, n := range depthFirst(nodes) {
		if i%window == 0 {
			start = len(s.levels)
		}
		st, depth := stepOf(n, loop), start
		for _, operand := range st.in {
			depth = max(depth, ready[operand])
		}
		if n.kind == kindPart {
			ready[n] = depth
			continue
		}
		if ready[n] = depth + 1; depth == len(s.levels) {
			s.levels = append(s.levels, new(level))
		}
		s.levels[depth].steps = append(s.levels[depth].steps, st)
	}
	return s
}

var givenOne = &node{kind: kindGiven, place: kernels.SlotOne}

func stepOf(n Value, loop *Loop) step {
	switch {
	case n.over != nil && loop == nil: // starts the sum
		return step{&node{kind: kernels.GateScale, in: []Value{givenOne}, args: []int32{bits(0)}}, n, []Value{n}}
	case n.over != nil:
		return step{&node{kind: kernels.GateScale, in: []Value{n, n.in[0]}, args: []int32{bits(1), bits(1)}}, n, nil}
	case n.kind == kernels.GateWrite || n.kind == kernels.GateTotal || n.parts != nil:
		return step{n, nil, n.parts}
	}
	return step{n, n, []Value{n}}
}

// markFreed finds each value's last use. What a loop takes from outside lasts to its end.
func markFreed(sweeps []sweep) {
	needed := map[Value]bool{}
	for _, s := range slices.Backward(sweeps) {
		for _, l := range slices.Backward(s.levels) {
			for _, st := range l.steps {
				for _, v := range st.sets {
					if !needed[v] {
						l.freed = append(l.freed, v)
					}
					delete(needed, v)
				}
				for _, v := range st.in {
					if v.kind == kindGiven || needed[v] {
						continue
					}
					last := l
					if v.loop != s.loop {
						last = s.levels[len(s.levels)-1]
					}
					needed[v], last.freed = true, append(last.freed, v)
				}
			}
		}
	}
}

type allocator struct {
	slots map[Value]int32
	free  []int32
	count int32
}

func (a *allocator) slot(v Value) int32 {
	if v.kind == kindGiven {
		return int32(v.place)
	}
	return a.slots[v]
}

func (a *allocator) banks(l *level, depth int) (banks []kernels.Bank) {
	slices.SortStableFunc(l.steps, func(a, b step) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), a.port-b.port, len(a.in)-len(b.in))
	})
	for i, st := range l.steps {
		if i == 0 || st.tally != nil || st.kind != l.steps[i-1].kind || st.port != l.steps[i-1].port {
			banks = append(banks, kernels.Bank{Kind: st.kind, Level: depth, Port: st.port, Tally: st.tally})
		}
		bank := &banks[len(banks)-1]
		bank.Gates = append(bank.Gates, a.gate(st))
	}
	for _, v := range l.freed {
		a.free = append(a.free, a.slots[v])
	}
	return banks
}

func (a *allocator) gate(st step) kernels.Gate {
	for _, v := range st.sets {
		if last := len(a.free) - 1; last >= 0 {
			a.slots[v], a.free = a.free[last], a.free[:last]
		} else {
			a.slots[v] = a.count
			a.count++
		}
	}
	g := kernels.Gate{To: int32(st.place)}
	if st.to != nil {
		g.To = a.slot(st.to)
	}
	if st.kind == kernels.GateRead {
		g.From = []int32{int32(st.place)}
	}
	for i, v := range slices.Concat(st.in, st.parts) {
		if g.From = append(g.From, a.slot(v)); st.args != nil {
			g.From = append(g.From, st.args[i])
		}
	}
	return g
}
