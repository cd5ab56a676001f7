package web

import (
	"bytes"
	"compress/gzip"
	"image"
	"image/png"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func fetchFrom(t *testing.T, handler http.HandlerFunc) (Page, error) {
	return pretend(serve(t, handler)).fetch(t.Context(), checked(t, "http://a.test/docs/page"), Options{}, timeLimit)
}

func content(kind, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", kind)
		_, _ = io.WriteString(w, body)
	}
}

func textOf(t *testing.T, kind, body string) string {
	page, err := fetchFrom(t, content(kind, body))
	require.NoError(t, err)
	return page.Text
}

func TestHTMLBecomesMarkdown(t *testing.T) {
	require.Equal(t,
		"# Guide\n\nSee [this](http://a.test/docs/next) or that.\n\n```go\na < b\n```\n\n| k | v |\n|---|---|\n"+
			"| 1 | 2 |",
		textOf(t, "text/html", `<title>Guide</title><style>p{}</style><nav>Menu</nav><script>run()</script>
		<p>See <a href="next">this</a> or <a href="javascript:x()">that</a>.<img src="data:image/png;base64,AAAA"></p>
		<pre><code class="language-go">a &lt; b</code></pre><table><tr><th>k<th>v<tr><td>1<td>2</table>`))
	require.Equal(t, noText, textOf(t, "text/html", "<script>app()</script>"))
}

func TestTextKeepsItsFormInAnyEncoding(t *testing.T) {
	late := strings.Repeat("a", 2000) + "é"
	for _, c := range []struct{ kind, body, want string }{
		{"application/ld+json", `{"a": "<b>"}`, `{"a": "<b>"}`},
		{"application/octet-stream", "plain", "plain"},
		{"text/plain", late, late},
		{"text/plain; charset=iso-8859-1", "caf\xe9", "café"},
		{"text/plain", "\xff\xfeh\x00i\x00", "hi"},
		{"text/html", "<meta charset=shift_jis>\x93\xfa\x96\x7b", "日本"},
	} {
		require.Equal(t, c.want, textOf(t, c.kind, c.body))
	}
}

func TestImagesArePreparedAndOtherTypesRefused(t *testing.T) {
	var wide bytes.Buffer
	require.NoError(t, png.Encode(&wide, image.NewGray(image.Rect(0, 0, 9000, 9))))
	page, err := fetchFrom(t, content("image/jpeg", wide.String()))
	require.NoError(t, err)
	size, err := png.DecodeConfig(bytes.NewReader(page.Images[0].Data))
	require.NoError(t, err)
	require.Equal(t, 2000, size.Width)
	_, err = fetchFrom(t, content("application/pdf", "%PDF-1.7"))
	require.ErrorContains(t, err, "application/pdf")
	_, err = fetchFrom(t, http.NotFound)
	require.ErrorContains(t, err, "a.test answered 404 Not Found:\n\n404 page not found")
}

func TestAnEndlessCompressedPageIsCut(t *testing.T) {
	page, err := fetchFrom(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain")
		w.Header().Set("Content-Encoding", "gzip")
		packer, block := gzip.NewWriter(w), strings.Repeat("世界\n", 10_000)
		for err := error(nil); err == nil; {
			_, err = io.WriteString(packer, block)
		}
	})
	require.NoError(t, err)
	require.Less(t, len(page.Text), maxDownload+200)
	require.True(t, strings.HasPrefix(page.Text, "世界"))
	require.True(t, strings.HasSuffix(page.Text, "\n[The download was stopped at 5 MiB.]"))
}

func TestASmallPageCannotGrowWithoutBound(t *testing.T) {
	for _, body := range []string{
		`<table><tr><td colspan=2000000000 rowspan=2000000000>x</table>`,
		"<table><tr>" + strings.Repeat("<td>x", 5000) + strings.Repeat("<tr><td>x", 5000),
		strings.Repeat("<blockquote>", 400) + strings.Repeat("<p>x", 5000),
	} {
		text, err := convert(body, checked(t, "http://a.test"))
		require.NoError(t, err)
		require.Less(t, len(text), 500_000)
	}
}
