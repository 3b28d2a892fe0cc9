package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// product describes a loop of the shape of a matrix product: c[i][j] sums, over s, a term in the
// scalar a[i][s] and the vector b[s][j]. Blocks of c, two vectors wide, stay in registers.
type product struct {
	valueBytes, maxRows int
	// The arguments that hold the addresses and the strides.
	c, cPitch, a, aRow, aStep, b, bPitch string
	// block emits the work on one block of c.
	block func(block)
}

// block is a part of the result, at addresses c, a and b.
type block struct {
	*machine
	rows, width  int
	c, a, b      reg.Register
	cPitch       Mem
	aRow, aRow3  reg.Register
	aStep, bStep reg.Register
}

func (m *machine) emitProduct(p product) {
	stride := func(path string) reg.GPVirtual {
		if path == "" {
			return load(U32(p.valueBytes))
		}
		return loadBytes(path, p.valueBytes)
	}
	shape := block{machine: m, cPitch: spill(stride(p.cPitch)), aRow: stride(p.aRow), aRow3: GP64(), aStep: stride(p.aStep), bStep: stride(p.bPitch)}
	LEAQ(Mem{Base: shape.aRow, Index: shape.aRow, Scale: 2}, shape.aRow3)
	c, b, left := spill(load(argument(p.c))), spill(load(argument(p.b))), spill(stride("size.Cols"))

	// Only Lanes float32 values at the end of an AVX-512 row can be narrower than two vectors.
	narrowest := min(2, count("Lanes")*p.valueBytes/m.bytes)
	for shape.width = 2; shape.width >= narrowest; shape.width-- {
		top, done, span := newLabel("columns"), newLabel("done"), U32(shape.width*m.bytes)
		place(top)
		CMPQ(left, span)
		JLT(done)
		emitRows(p, shape, c, b)
		ADDQ(span, c)
		ADDQ(span, b)
		SUBQ(span, left)
		JMP(top)
		place(done)
	}
}

// emitRows covers one strip of columns. It avoids a last block of under four rows where it can,
// because too few sums are then in flight to keep the multipliers busy.
func emitRows(p product, shape block, c, b Mem) {
	const fewestBusy = 4
	shape.c, shape.a = load(c), load(argument(p.a))
	left, top, done := spill(load(argument("size.Rows"))), newLabel("rows"), newLabel("done")
	variants := make([]LabelRef, p.maxRows+1)
	for rows := range variants {
		variants[rows] = newLabel("block")
	}
	variants[0] = done

	place(top)
	if p.maxRows > fewestBusy {
		CMPQ(left, U8(p.maxRows+fewestBusy))
		JGE(variants[p.maxRows])
		CMPQ(left, U8(p.maxRows))
		JGT(variants[fewestBusy])
	}
	for rows := p.maxRows; rows > 0; rows-- {
		CMPQ(left, U8(rows))
		JGE(variants[rows])
	}
	JMP(done)

	for shape.rows = p.maxRows; shape.rows > 0; shape.rows-- {
		place(variants[shape.rows])
		shape.b = load(b)
		shape.scope(func() { p.block(shape) })
		advance := GP64()
		IMUL3Q(U8(shape.rows), shape.cPitch, advance)
		ADDQ(advance, shape.c)
		IMUL3Q(U8(shape.rows), shape.aRow, advance)
		ADDQ(advance, shape.a)
		SUBQ(U8(shape.rows), left)
		JMP(top)
	}
	place(done)
}

// cells takes a register for each vector of the block, by rows.
func (b block) cells() []reg.VecPhysical { return b.vectors(b.rows * b.width) }

// eachCell visits the cells with their places in c.
func (b block) eachCell(cells []reg.VecPhysical, visit func(reg.VecPhysical, Mem)) {
	row := load(b.c)
	for i, cell := range cells {
		if i > 0 && i%b.width == 0 {
			ADDQ(b.cPitch, row)
		}
		visit(cell, Mem{Base: row, Disp: i % b.width * b.bytes})
	}
}

func fetch(cell reg.VecPhysical, at Mem) { VMOVUPS(at, cell) }
func store(cell reg.VecPhysical, at Mem) { VMOVUPS(cell, at) }

// zeros returns cells that hold 0.
func (b block) zeros() []reg.VecPhysical {
	cells := b.cells()
	for _, cell := range cells {
		b.zero(cell)
	}
	return cells
}

// ifAdding runs emit's code when the add argument is set.
func ifAdding(emit func()) {
	fresh := newLabel("fresh")
	CMPB(argument("add"), U8(0))
	JEQ(fresh)
	emit()
	place(fresh)
}

// fetchRow loads the block's vectors from a row of b.
func (b block) fetchRow(row Mem) []reg.VecPhysical {
	vectors := b.vectors(b.width)
	for j, v := range vectors {
		VMOVUPS(row.Offset(j*b.bytes), v)
	}
	return vectors
}

// sweep runs over the depth. The step gets the address of a[i][s] for each row i, followed by those
// in each twin of a, which lies at a distance from it.
func (b block) sweep(step func(a []Mem), twins ...Mem) {
	var bases []reg.Register
	var scalars []Mem
	for table := range 1 + len(twins) {
		for i := 0; i < b.rows; i += quad {
			base := load(b.a)
			if table > 0 {
				ADDQ(twins[table-1], base)
			}
			for range i / quad {
				LEAQ(Mem{Base: base, Index: b.aRow, Scale: quad}, base)
			}
			bases, scalars = append(bases, base), append(scalars, quadRows(base, b.aRow, b.aRow3)[:min(quad, b.rows-i)]...)
		}
	}
	repeat(argument("size.Depth"), func() {
		step(scalars)
		for _, base := range bases {
			ADDQ(b.aStep, base)
		}
		ADDQ(b.bStep, b.b)
	})
}

// distance is the number of bytes from one argument's address to another's.
func distance(from, to string) Mem {
	r := load(argument(to))
	SUBQ(argument(from), r)
	return spill(r)
}

// accumulate adds the matrix product to sums, and stores them.
func (b block) accumulate(sums []reg.VecPhysical, broadcast func(...Op), multiplyAdd func(...Op)) {
	b.sweep(func(a []Mem) {
		row, x := b.fetchRow(Mem{Base: b.b}), b.vector()
		for i, sum := range sums {
			if i%b.width == 0 {
				broadcast(a[i/b.width], x)
			}
			multiplyAdd(row[i%b.width], x, sum)
		}
	})
	b.eachCell(sums, store)
}

func (m *machine) multiply() {
	m.function("multiply", "func(c Tile, a Scalars, b Tile, size Size, add bool)")
	m.emitProduct(product{
		valueBytes: 4, maxRows: m.pick(6, 8),
		c: "c.Data", cPitch: "c.Pitch", a: "a.Data", aRow: "a.Row", aStep: "a.Step", b: "b.Data", bPitch: "b.Pitch",
		block: func(b block) {
			sums := b.zeros()
			ifAdding(func() { b.eachCell(sums, fetch) })
			b.accumulate(sums, VBROADCASTSS, VFMADD231PS)
		},
	})
}

func (m *machine) gram() {
	m.function("gram", "func(c, a, b []float64, pitch int, size Size)")
	m.emitProduct(product{
		valueBytes: 8, maxRows: m.pick(6, 8),
		c: "c", cPitch: "pitch", a: "a", aStep: "pitch", b: "b", bPitch: "pitch",
		block: func(b block) {
			sums := b.cells()
			b.eachCell(sums, fetch)
			b.accumulate(sums, VBROADCASTSD, VFMADD231PD)
		},
	})
}

// overSets emits a product whose a is a table of centres, with a twin table of gains.
func (m *machine) overSets(name string, maxRows int, emit func(b block, toGains Mem)) {
	m.function(name, "func(c Tile, centres Scalars, gains []float32, b Tile, size Size)")
	toGains := distance("centres.Data", "gains")
	m.emitProduct(product{
		valueBytes: 4, maxRows: maxRows,
		c: "c.Data", cPitch: "c.Pitch", a: "centres.Data", aRow: "centres.Row", aStep: "centres.Step", b: "b.Data", bPitch: "b.Pitch",
		block: func(b block) { emit(b, toGains) },
	})
}

// sweepSets adds to each sum the product of the two factors that term sets, and stores the sums.
func (b block) sweepSets(toGains Mem, sums []reg.VecPhysical, term func(cell int, value, centre, gain, left, right reg.VecPhysical)) {
	b.sweep(func(a []Mem) {
		row := b.fetchRow(Mem{Base: b.b})
		centre, gain, left, right := b.vector(), b.vector(), b.vector(), b.vector()
		for i, sum := range sums {
			if i%b.width == 0 {
				VBROADCASTSS(a[i/b.width], centre)
				VBROADCASTSS(a[b.rows+i/b.width], gain)
			}
			term(i, row[i%b.width], centre, gain, left, right)
			VFMADD231PS(left, right, sum)
		}
	}, toGains)
	b.eachCell(sums, store)
}

func (m *machine) distances() {
	m.overSets("distances", m.pick(4, 8), func(b block, toGains Mem) {
		b.sweepSets(toGains, b.zeros(), func(_ int, x, centre, gain, offset, scaled reg.VecPhysical) {
			VSUBPS(x, centre, offset)
			VMULPS(offset, gain, scaled)
		})
	})
}

func (m *machine) slopes() {
	m.overSets("slopes", m.pick(2, 4), func(b block, toGains Mem) {
		sums, points := b.zeros(), b.cells()
		b.eachCell(points, fetch)
		b.sweepSets(toGains, sums, func(i int, weight, centre, gain, offset, scaled reg.VecPhysical) {
			VSUBPS(centre, points[i], offset)
			VMULPS(weight, gain, scaled)
		})
	})
}
