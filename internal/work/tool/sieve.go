package tool

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// A sieve rules out the lines that cannot match a pattern, with one look in a table
// for each byte. It is the pattern's DFA over ASCII, which Go's regexp lacks. Where it
// cannot tell, it lets the line through: at any other byte, at an assertion other than
// the start of the line, and past its last state.
type sieve struct {
	// next has a row for each state, and a column for each byte. A state is the
	// offset of its row, and the first is that of the start of a line.
	next []uint32
}

const (
	maxSieveStates = 500
	through        = ^uint32(0) // in the place of a state
)

func newSieve(tree *syntax.Regexp) (*sieve, error) {
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, err
	}
	const maxInstructions = 2000 // beyond which making the table could take longer than the search
	b := sieveBuilder{program: program, known: map[string]uint32{}}
	if len(program.Inst) > maxInstructions || b.state(nil, true) == through {
		return nil, nil
	}
	s := &sieve{}
	for len(s.next) < len(b.states)*256 { // filling a row may add states
		waiting := b.states[len(s.next)/256]
		row := slices.Repeat([]uint32{through}, 256)
		// Most bytes lead where the one before does.
		var last []uint32
		for r := range rune(utf8.RuneSelf) {
			reached := b.step(waiting, r)
			if r > 0 && slices.Equal(reached, last) {
				row[r] = row[r-1]
			} else {
				row[r], last = b.state(reached, false), reached
			}
		}
		row['\n'] = 0
		s.next = append(s.next, row...)
	}
	return s, nil
}

// passes reports whether any line of a text may match.
func (s *sieve) passes(text []byte) bool {
	next, state := s.next, uint32(0)
	for _, b := range text {
		state = next[state+uint32(b)]
		if state == through {
			return true
		}
	}
	return false
}

type sieveBuilder struct {
	program *syntax.Prog
	states  [][]uint32        // for each, the instructions that wait for a character
	known   map[string]uint32 // the states, by those instructions
}

// step returns the instructions that follow those which take r.
func (b *sieveBuilder) step(waiting []uint32, r rune) (reached []uint32) {
	for _, pc := range waiting {
		inst := &b.program.Inst[pc]
		if inst.Op == syntax.InstRuneAny || inst.Op == syntax.InstRuneAnyNotNL || inst.MatchRune(r) {
			reached = append(reached, inst.Out)
		}
	}
	return reached
}

// state returns the one in which some instructions have been reached. A match may
// also begin there.
func (b *sieveBuilder) state(reached []uint32, atStart bool) uint32 {
	seen := make([]bool, len(b.program.Inst))
	todo := append(slices.Clone(reached), uint32(b.program.Start)) //nolint:gosec // it indexes Inst
	var waiting []uint32
	for len(todo) > 0 {
		pc := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if seen[pc] {
			continue
		}
		seen[pc] = true
		switch inst := b.program.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			return through
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			todo = append(todo, inst.Out, inst.Arg)
		case syntax.InstEmptyWidth:
			if atStart || inst.Arg&uint32(syntax.EmptyBeginLine|syntax.EmptyBeginText) == 0 {
				todo = append(todo, inst.Out)
			}
		case syntax.InstCapture, syntax.InstNop:
			todo = append(todo, inst.Out)
		default:
			waiting = append(waiting, pc)
		}
	}
	slices.Sort(waiting)
	var key []byte
	for _, pc := range waiting {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	if state, found := b.known[string(key)]; found {
		return state
	}
	if len(b.states) == maxSieveStates {
		return through
	}
	state := uint32(len(b.states)) * 256 //nolint:gosec // there are few
	b.known[string(key)], b.states = state, append(b.states, waiting)
	return state
}
