package tool

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var sampleNotebook = `{
 "cells": [
  {
   "cell_type": "markdown",
   "id": "one",
   "metadata": {},
   "source": "# Caf\u00e9"
  },
  {
   "cell_type": "code",
   "execution_count": 1,
   "id": "two",
   "metadata": {},
   "outputs": [
    {"output_type": "stream", "name": "stdout", "text": "` + strings.Repeat(`row\n`, 30) + `"},
    {"output_type": "display_data", "metadata": {}, "data": {"image/png": "` + strings.Repeat("iVBO", 5000) + `", "text/plain": ["<Figure>"]}}
   ],
   "source": [
    "x = \"a\"\n",
    "plot(x)"
   ]
  }
 ],
 "metadata": {"kernelspec": {"name": "python3"}},
 "nbformat": 4,
 "nbformat_minor": 5
}
`

func TestANotebookIsReadAsCellsWithShortOutputs(t *testing.T) {
	b := newBench(t, files{"n.ipynb": sampleNotebook, "broken.ipynb": "{"})
	shown := b.call("read_file", args{"path": "n.ipynb"}).Output
	assert.Contains(
		t,
		shown,
		"1\t[cell 1: markdown]\n2\t# Café\n3\t[cell 2: code]\n4\tx = \"a\"\n5\tplot(x)\n6\t[out] row\n",
	)
	assert.Contains(t, shown, "[out] [21 more lines]\n")
	assert.Contains(t, shown, "[out] <Figure> [image/png]\n")
	assert.Less(t, len(shown), 600)
	assert.Equal(t, "1\t{\n", b.call("read_file", args{"path": "broken.ipynb"}).Output)
}

func TestANotebookEditChangesOnlyItsCell(t *testing.T) {
	for _, c := range []struct{ old, new, storedOld, storedNew string }{
		{"\"a\"\nplot", "\"<b>\"\ny = 1\nplot", `\"a\"\n",`, `\"<b>\"\n",` + "\n    " + `"y = 1\n",`},
		{"Café", "Tea\n", `Caf\u00e9`, `Tea\n`},
		{`"python3"`, `"julia"`, "python3", "julia"},
		{"[cell 1: markdown]\n# Café\n", "", sampleNotebook[14:strings.Index(sampleNotebook, "  },")] + "  },\n", ""},
	} {
		b := newBench(t, files{"n.ipynb": sampleNotebook})
		b.call("edit_file", args{"path": "n.ipynb", "old": c.old, "new": c.new})
		assert.Equal(t, strings.Replace(sampleNotebook, c.storedOld, c.storedNew, 1), b.get("n.ipynb"))
	}
}

func TestANewCellHasAllThatTheFormatNeeds(t *testing.T) {
	b := newBench(t, files{"n.ipynb": sampleNotebook})
	b.call("edit_file", args{"path": "n.ipynb", "old": "plot(x)", "new": "plot(x)\n[cell new: code]\nprint(x)"})
	var stored struct{ Cells []map[string]any }
	require.NoError(t, json.Unmarshal([]byte(b.get("n.ipynb")), &stored))
	require.Len(t, stored.Cells, 3)
	assert.Len(t, stored.Cells[1]["outputs"], 2)
	assert.Len(t, stored.Cells[2]["id"], 8)
	delete(stored.Cells[2], "id")
	assert.Equal(t, map[string]any{
		"cell_type": "code", "execution_count": nil, "metadata": map[string]any{}, "outputs": []any{},
		"source": []any{"print(x)"},
	}, stored.Cells[2])
}

func TestAChangeThatWouldBreakANotebookIsRefused(t *testing.T) {
	b := newBench(t, files{"n.ipynb": sampleNotebook})
	for want, a := range map[string]args{
		"not be a valid notebook": {"old": `"nbformat": 4,`, "new": `"nbformat": 4`},
		"in no cell":              {"old": "[cell 1: markdown]\n", "new": ""},
		"only outputs":            {"old": "<Figure>", "new": "x"},
	} {
		a["path"] = "n.ipynb"
		assert.Contains(t, b.failure("edit_file", a), want)
	}
	assert.Contains(t, b.failure("write_file", args{"path": "n.ipynb", "content": "[cell 1: code]"}), "valid notebook")
	assert.Equal(t, sampleNotebook, b.get("n.ipynb"))
}
