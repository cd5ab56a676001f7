package diff

import "strings"

// Merge combines what ours and theirs each changed in base. Changes that overlap
// or touch conflict unless they are the same, and then it returns ours and false.
func Merge(base, ours, theirs string) (string, bool) {
	clean := true
	merged := MergeWith(base, ours, theirs, func(Clash) string {
		clean = false
		return ""
	})
	if !clean {
		return ours, false
	}
	return merged, true
}

// Clash is a place at which both sides changed the same lines, in different ways.
type Clash struct {
	Line         int // in ours, counted from 1
	Ours, Theirs string
}

// MergeWith is Merge, with what settle returns in the place of each conflict.
func MergeWith(base, ours, theirs string, settle func(Clash) string) string {
	texts := [3][]string{splitLines(base), splitLines(ours), splitLines(theirs)}
	inOurs, inTheirs := survivors(texts[0], texts[1]), survivors(texts[0], texts[2])
	var out strings.Builder
	var from [3]int
	// Lines that both sides kept divide the texts into stretches that merge apart.
	for i := range inOurs {
		to := [3]int{i, inOurs[i], inTheirs[i]}
		if to[1] < 0 || to[2] < 0 {
			continue
		}
		var stretch [3]string
		line := from[1] + 1
		for side, lines := range texts {
			stretch[side] = strings.Join(lines[from[side]:to[side]], "")
			from[side] = to[side] + 1
		}
		merged, ok := Choose(stretch[0], stretch[1], stretch[2])
		if !ok {
			merged = settle(Clash{line, stretch[1], stretch[2]})
		}
		out.WriteString(merged)
		if i < len(texts[0]) {
			out.WriteString(texts[0][i])
		}
	}
	return out.String()
}

// Choose merges a value that cannot be divided. If both sides changed it in
// different ways, it returns ours and false.
func Choose[T comparable](base, ours, theirs T) (T, bool) {
	if ours == base {
		return theirs, true
	}
	return ours, theirs == base || theirs == ours
}

// survivors gives, for each line of before and then for its end, the place in
// after, or -1 if the line is gone.
func survivors(before, after []string) []int {
	places := make([]int, 0, len(before)+1)
	next := 0
	for _, line := range compareLines(before, after) {
		switch line.sign {
		case ' ':
			places = append(places, next)
			next++
		case '-':
			places = append(places, -1)
		case '+':
			next++
		}
	}
	return append(places, next)
}
