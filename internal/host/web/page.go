package web

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"belay/internal/base/llm"
	"belay/internal/base/secret"
	"belay/internal/base/text"
	"belay/internal/host/picture"
)

const (
	// These count bytes after decompression.
	maxDownload = 5 << 20
	maxImage    = 20 << 20

	// maxErrorText is how much of an error page is quoted.
	maxErrorText = 1000
	maxQuote     = 300

	noText = "[The page has no text. It may need JavaScript, which is not run.]"
)

func read(ctx context.Context, response *http.Response, u *url.URL) (Page, error) {
	page, err := readBody(ctx, response, u)
	if response.StatusCode/100 == 2 {
		return page, err
	}
	status := strings.TrimSpace(fmt.Sprintf("%d %s", response.StatusCode, http.StatusText(response.StatusCode)))
	if page.Text == "" || page.Text == noText || page.Images != nil {
		return Page{}, fmt.Errorf("%s answered %s.", u.Host, status)
	}
	return Page{}, fmt.Errorf("%s answered %s:\n\n%s", u.Host, status, secret.Clip(page.Text, maxErrorText))
}

func readBody(ctx context.Context, response *http.Response, u *url.URL) (Page, error) {
	if encoding := response.Header.Get("Content-Encoding"); encoding != "" && !strings.EqualFold(encoding, "identity") {
		return Page{}, fmt.Errorf("The page is compressed with %s, which cannot be read.",
			secret.Clip(encoding, maxQuote))
	}
	declared := response.Header.Get("Content-Type")
	body := bufio.NewReader(response.Body)
	start, err := body.Peek(512)
	if err != nil && !errors.Is(err, io.EOF) {
		return Page{}, brokeOff(err)
	}
	kind := mediaType(declared, start)
	switch {
	case picture.Is(start):
		return readImage(body)
	case len(start) > 0 && !isText(kind):
		return Page{}, fmt.Errorf(
			"The content is of the type %s. Only HTML, text, JSON and PNG, JPEG, GIF or WebP images can be read.",
			secret.Clip(kind, maxQuote))
	}
	data, err := io.ReadAll(io.LimitReader(body, maxDownload+1))
	if err != nil {
		return Page{}, brokeOff(err)
	}
	cut := len(data) > maxDownload
	text := decode(data, declared, cut)
	if kind == "text/html" || kind == "application/xhtml+xml" {
		text, err = markdown(ctx, text, u)
		if err != nil {
			return Page{}, err
		}
	}
	return Page{Text: withNotes(text, cut)}, nil
}

func brokeOff(err error) error {
	return fmt.Errorf("The download broke off: %s.", secret.Clip(err.Error(), maxQuote))
}

// mediaType looks at the content where the server does not know either.
func mediaType(declared string, start []byte) string {
	kind, _, _ := mime.ParseMediaType(declared) // a bad parameter still gives the type
	if kind == "" || strings.HasSuffix(kind, "/octet-stream") {
		kind, _, _ = strings.Cut(http.DetectContentType(start), ";")
	}
	return kind
}

func isText(kind string) bool {
	family, name, _ := strings.Cut(kind, "/")
	name = strings.TrimPrefix(name[strings.LastIndexByte(name, '+')+1:], "x-")
	return family == "text" || slices.Contains([]string{
		"json", "ndjson", "jsonl", "xml", "yaml", "toml", "javascript", "ecmascript", "typescript", "sh", "sql",
		"graphql",
	}, name)
}

func readImage(body io.Reader) (Page, error) {
	data, err := io.ReadAll(io.LimitReader(body, maxImage+1))
	if err != nil {
		return Page{}, brokeOff(err)
	}
	if len(data) > maxImage {
		return Page{}, fmt.Errorf("The image is larger than the limit of %d MiB.", maxImage>>20)
	}
	image, err := picture.Prepare(data)
	if err != nil {
		return Page{}, err
	}
	return Page{Text: "[The image is attached.]", Images: []llm.Image{image}}, nil
}

func decode(data []byte, contentType string, cut bool) string {
	for i := 1; cut && i < utf8.UTFMax && !utf8.Valid(data); i++ {
		data = data[:len(data)-1] // the cut may have split a character
	}
	// The library guesses from the first kilobyte, which is often plain ASCII.
	if encoding, _, certain := charset.DetermineEncoding(data, contentType); certain || !utf8.Valid(data) {
		if decoded, err := encoding.NewDecoder().Bytes(data); err == nil {
			data = decoded
		}
	}
	return text.TrimMark(strings.ToValidUTF8(string(data), "\uFFFD"))
}

func withNotes(text string, cut bool) string {
	if strings.TrimSpace(text) == "" {
		text = noText
	}
	if cut {
		text += fmt.Sprintf("\n[The download was stopped at %d MiB.]", maxDownload>>20)
	}
	return text
}
