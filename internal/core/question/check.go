package question

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net/mail"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"belay/internal/base/fault"
)

// formats say what is wrong with a text, or return "".
var formats = map[string]func(string) string{
	"email": func(text string) string {
		address, err := mail.ParseAddress(text)
		return unless(err == nil && address.Address == text, "This must be an email address.")
	},
	"uri": func(text string) string {
		u, err := url.Parse(text)
		return unless(err == nil && u.IsAbs() && !strings.Contains(text, " "),
			"This must be a full address, such as https://example.com.")
	},
	"date": func(text string) string {
		_, err := time.Parse(time.DateOnly, text)
		return unless(err == nil, "This must be a date, such as 2030-01-31.")
	},
	"date-time": func(text string) string {
		_, err := time.Parse(time.RFC3339, text)
		return unless(err == nil, "This must be a date and time with a zone, such as 2030-01-31T09:00:00Z.")
	},
}

func unless(fine bool, problem string) string {
	if fine {
		return ""
	}
	return problem
}

// Check validates an answer's content, and returns it in the one encoding that
// every asker accepts: no nulls, and the defaults of required fields filled in.
func (f Form) Check(content json.RawMessage) (json.RawMessage, error) {
	var values map[string]any
	if len(content) > maxForm || json.Unmarshal(content, &values) != nil || values == nil {
		return nil, fault.New(fault.Invalid,
			"The answer must be a JSON object with the form's fields, of %d KiB at most.", maxForm>>10)
	}
	maps.DeleteFunc(values, func(_ string, value any) bool { return value == nil })
	problems := map[string]string{}
	for name := range values {
		problems[name] = "The form has no such field."
	}
	for _, field := range f.Fields {
		if values[field.Name] == nil && field.Required && field.Default != nil {
			values[field.Name] = field.Default
		}
		if value := values[field.Name]; value != nil {
			problems[field.Name] = field.fault(value)
		} else {
			problems[field.Name] = unless(!field.Required, "This is required.")
		}
	}
	maps.DeleteFunc(problems, func(_, problem string) bool { return problem == "" })
	if len(problems) > 0 {
		return nil, fault.ForFields(problems)
	}
	return json.Marshal(values)
}

// fault says what is wrong with a value, or returns "".
func (f Field) fault(value any) string {
	switch v := value.(type) {
	case string:
		if f.Type == "string" {
			return f.textFault(v)
		}
	case float64:
		if f.Type == "number" || (f.Type == "integer" && v == math.Trunc(v) && math.Abs(v) < 1<<53) {
			return f.within(v, "")
		}
	case bool:
		if f.Type == "boolean" {
			return ""
		}
	case []any:
		if f.Type == "array" {
			return f.choicesFault(v)
		}
	}
	return "This must be " + map[string]string{
		"string": "a text", "number": "a number", "integer": "a whole number", "boolean": "true or false",
		"array": "a list",
	}[f.Type] + "."
}

func (f Field) textFault(text string) string {
	if f.Options != nil {
		return f.optionFault(text)
	}
	// A pattern in a dialect that Go lacks is left to its asker.
	if pattern, err := regexp.Compile(f.Pattern); err == nil && !pattern.MatchString(text) {
		return "This must match the pattern " + f.Pattern + "."
	}
	if problem := f.within(float64(utf8.RuneCountInString(text)), " characters"); problem != "" || f.Format == "" {
		return problem
	}
	return formats[f.Format](text)
}

func (f Field) choicesFault(chosen []any) string {
	for i, item := range chosen {
		if problem := f.optionFault(item); problem != "" {
			return problem
		}
		if slices.Contains(chosen[:i], item) {
			return "Each option can be chosen once."
		}
	}
	return f.within(float64(len(chosen)), " options")
}

func (f Field) optionFault(value any) string {
	values := make([]string, len(f.Options))
	for i, option := range f.Options {
		values[i] = option.Value
	}
	text, isText := value.(string)
	return unless(isText && slices.Contains(values, text), fmt.Sprintf("This must be one of %q.", values))
}

func (f Field) within(size float64, unit string) string {
	switch {
	case f.Min != nil && size < *f.Min:
		return fmt.Sprintf("This must be at least %g%s.", *f.Min, unit)
	case f.Max != nil && size > *f.Max:
		return fmt.Sprintf("This must be at most %g%s.", *f.Max, unit)
	default:
		return ""
	}
}

// Tell words an answer to the form, for a model or for the activity.
func (f Form) Tell(a Answer) string {
	if a.Decision != Accept {
		return "The user chose not to answer."
	}
	var values map[string]any
	_ = json.Unmarshal(a.Content, &values) // Check made it
	lines := []string{"The user answered:"}
	for _, field := range f.Fields {
		chosen, isList := values[field.Name].([]any)
		if !isList {
			chosen = []any{values[field.Name]}
		}
		words := make([]string, len(chosen))
		for i, value := range chosen {
			words[i] = fmt.Sprint(value)
			if at := slices.IndexFunc(field.Options, func(o Option) bool { return o.Value == value }); at >= 0 {
				words[i] = field.Options[at].Title
			}
		}
		if values[field.Name] != nil {
			lines = append(lines, f.asks(field)+" → "+strings.Join(words, ", "))
		}
	}
	if len(lines) == 1 {
		return "The user accepted, and filled nothing in."
	}
	return strings.Join(lines, "\n")
}

// asks returns the question that a field answers. One named X_custom takes an answer to
// X in the user's own words, and its title says only that.
func (f Form) asks(field Field) string {
	name, isTyped := strings.CutSuffix(field.Name, "_custom")
	if i := slices.IndexFunc(f.Fields, func(other Field) bool { return other.Name == name }); isTyped && i >= 0 {
		return f.Fields[i].Title
	}
	return field.Title
}
