package catalogue

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"belay/internal/base/llm"
)

// table is a heading that begins with its date, and then a row for each model. It is
// searched as text, so that start-up parses one row and not them all.
type table string

const (
	columns  = "host, id, window, output limit, images, efforts, prices (above:input,cached,written,output)"
	noEffort = "-"
)

func (t table) date() string {
	date, _, _ := strings.Cut(strings.TrimPrefix(string(t), "# "), " ")
	return date
}

func (t table) has(host string) bool { return strings.Contains(string(t), "\n"+host+"\t") }

func (t table) find(host, id string) (Entry, bool) {
	_, rest, found := strings.Cut(string(t), "\n"+host+"\t"+id+"\t")
	row, _, _ := strings.Cut(rest, "\n")
	return parse(row), found
}

// ids yields the models of a host, whose rows are together.
func (t table) ids(host string) iter.Seq[string] {
	return func(yield func(string) bool) {
		_, rest, found := strings.Cut(string(t), "\n"+host+"\t")
		for found {
			id, _, _ := strings.Cut(rest, "\t")
			_, rest, _ = strings.Cut(rest, "\n")
			rest, found = strings.CutPrefix(rest, host+"\t")
			found = yield(id) && found
		}
	}
}

func parse(row string) Entry {
	cells := strings.Split(row, "\t")
	if len(cells) != 5 {
		return Entry{}
	}
	entry := Entry{Blind: cells[2] == "n", Price: parsePrice(cells[4])}
	entry.Window, _ = strconv.Atoi(cells[0])
	entry.MaxOutput, _ = strconv.Atoi(cells[1])
	if cells[3] != "" {
		entry.Efforts = strings.Fields(strings.TrimPrefix(cells[3], noEffort))
	}
	if entry.Price != nil && len(entry.Price.Tiers) > 0 {
		entry.DearAbove = entry.Price.Tiers[0].Above
	}
	return entry
}

func parsePrice(cell string) *llm.Price {
	var price *llm.Price
	for step := range strings.FieldsSeq(cell) {
		above, list, _ := strings.Cut(step, ":")
		amounts := strings.Split(list, ",")
		if len(amounts) != 4 || dollars(amounts[0]) == nil || dollars(amounts[3]) == nil {
			return nil
		}
		tier := llm.Tier{Price: llm.Price{
			Input: *dollars(amounts[0]), Cached: dollars(amounts[1]), Written: dollars(amounts[2]),
			Output: *dollars(amounts[3]),
		}}
		tier.Above, _ = strconv.Atoi(above)
		if price == nil {
			price = &tier.Price
		} else {
			price.Tiers = append(price.Tiers, tier)
		}
	}
	return price
}

func dollars(cell string) *float64 {
	if amount, err := strconv.ParseFloat(cell, 64); err == nil {
		return &amount
	}
	return nil
}

// Rows is a table that is being made.
type Rows map[string]string

// Add puts in a model, in place of any of that host and id.
func (r Rows) Add(host, id string, e Entry) {
	if host == "" || id == "" || strings.ContainsAny(host+id+strings.Join(e.Efforts, ""), "\t\r\n") {
		return
	}
	images, efforts := "y", strings.Join(e.Efforts, " ")
	if e.Blind {
		images = "n"
	}
	if e.Efforts != nil {
		efforts = cmp.Or(efforts, noEffort)
	}
	key := host + "\t" + id
	r[key] = fmt.Sprintf("%s\t%d\t%d\t%s\t%s\t%s\n", key, max(e.Window, 0), max(e.MaxOutput, 0), images, efforts,
		priceCell(e.Price))
}

// Text returns the table as it is stored.
func (r Rows) Text(date, source string) string {
	return fmt.Sprintf("# %s from %s: %s\n", date, source, columns) + strings.Join(slices.Sorted(maps.Values(r)), "")
}

func priceCell(p *llm.Price) string {
	if p == nil {
		return ""
	}
	tiers := slices.SortedFunc(slices.Values(p.Tiers), func(a, b llm.Tier) int { return a.Above - b.Above })
	var steps []string
	for _, t := range slices.Insert(tiers, 0, llm.Tier{Price: *p}) {
		if amount(&t.Input) == "" || amount(&t.Output) == "" {
			return ""
		}
		steps = append(steps, fmt.Sprintf("%d:%s,%s,%s,%s", t.Above, amount(&t.Input), amount(t.Cached),
			amount(t.Written), amount(&t.Output)))
	}
	return strings.Join(steps, " ")
}

// amount leaves out a zero, which sources also write for a subscription or for unknown.
func amount(price *float64) string {
	if price == nil || !(*price > 0) || math.IsInf(*price, 0) {
		return ""
	}
	return strconv.FormatFloat(*price, 'g', 6, 64)
}
