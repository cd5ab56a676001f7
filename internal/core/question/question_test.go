package question

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"belay/internal/base/fault"
)

func TestTheFirstAnswerWins(t *testing.T) {
	answered, err := Question{State: Open}.Resolve(Answer{Decision: Once})
	require.NoError(t, err)
	for _, q := range []Question{answered, answered.Consume()} {
		again, err := q.Resolve(Answer{Decision: Once})
		require.NoError(t, err)
		assert.Equal(t, q, again)
		_, err = q.Resolve(Answer{Decision: Deny})
		assert.Equal(t, fault.Conflict, fault.CodeOf(err))
	}
	_, err = Question{State: Open}.Withdraw().Resolve(Answer{Decision: Once})
	assert.ErrorContains(t, err, "withdrawn")
}

func TestWhereverItsAskerDiesAnAnswerIsNeitherLostNorCountedAsDelivered(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		q, written, told := Question{State: Open, Origin: Origin{Kind: Agent}}, false, 0
		t.Repeat(map[string]func(*rapid.T){
			"answer": func(*rapid.T) { q, _ = q.Resolve(Answer{Decision: Accept}) },
			"write":  func(*rapid.T) { written, q = written || q.State == Answered, q.Send() },
			"crash":  func(*rapid.T) { q = q.Abandon() },
			"finish": func(*rapid.T) {
				if q.State == Sent {
					q, told = q.Consume(), told+1
				}
			},
			"go on": func(*rapid.T) {
				if q.Undelivered() {
					q, told = q.Carry(7), told+1
				}
			},
			"": func(t *rapid.T) {
				require.Equal(t, q.Final(), told == 1)
				require.Equal(t, q.Unanswered(), q.Answer == nil)
				require.Equal(t, written && (q.State == Stranded || q.State == Continued), q.PossiblySeen)
				require.False(t, q.PossiblySeen && q.CarriedIn > 0,
					"what may have been acted on is not given again unasked")
			},
		})
	})
}

const everyField = `{"type": "object", "required": ["zeta", "count", "ok"], "properties": {
	"zeta": {"type": "string", "title": "Name", "minLength": 2, "maxLength": 4, "pattern": "^[a-zé]+$"},
	"count": {"type": "integer", "minimum": 1, "default": 3},
	"share": {"type": "number", "maximum": 1, "default": "wrong"},
	"ok": {"type": "boolean"},
	"db": {"type": "string", "oneOf": [{"const": "pg", "title": "PostgreSQL"}, {"const": "my"}]},
	"old": {"enum": ["a"], "enumNames": ["The A"]},
	"tags": {"type": "array", "maxItems": 2, "items": {"type": "string", "enum": ["x", "y", "z"]}},
	"mail": {"type": "string", "format": "email"}, "site": {"type": "string", "format": "uri"},
	"day": {"type": "string", "format": "date"}, "at": {"type": "string", "format": "date-time"}}}`

func TestAFormKeepsItsOrderAndEncodesAValidAnswerOneWay(t *testing.T) {
	form, err := NewForm("Set up", json.RawMessage(everyField))
	require.NoError(t, err)
	var names []string
	for _, field := range form.Fields {
		names = append(names, field.Name)
	}
	assert.Equal(t, []string{"zeta", "count", "share", "ok", "db", "old", "tags", "mail", "site", "day", "at"}, names)
	assert.Nil(t, form.Fields[2].Default)

	content, err := form.Check(
		json.RawMessage(`{"zeta": "éééé", "ok": false, "db": "pg", "tags": ["y", "x"], "mail": null, "old": "a"}`))
	require.NoError(t, err)
	assert.Equal(t, `{"count":3,"db":"pg","ok":false,"old":"a","tags":["y","x"],"zeta":"éééé"}`, string(content))
	assert.Equal(t, "The user answered:\nName → éééé\ncount → 3\nok → false\ndb → PostgreSQL\nold → The A\ntags → y, x",
		form.Tell(Answer{Decision: Accept, Content: content}))
}

func TestEachWrongFieldIsNamed(t *testing.T) {
	form, err := NewForm("Set up", json.RawMessage(everyField))
	require.NoError(t, err)
	_, err = form.Check(
		json.RawMessage(
			`{"zeta": "a", "count": 1.5, "share": 2, "db": "PostgreSQL", "tags": [{}], "mail": "me", "site": "example.com", "day": "2030-02-30", "at": "2030-01-01T09:00", "extra": 1}`,
		))
	fields := fault.ReplyFor(err).Error.Fields
	want := map[string]string{
		"zeta": "at least 2 characters", "count": "whole number", "share": "at most 1", "ok": "required",
		"db": `one of ["pg" "my"]`, "tags": "one of",
		"mail": "email", "site": "full address", "day": "a date", "at": "with a zone", "extra": "no such field",
	}
	require.Len(t, fields, len(want))
	for name, says := range want {
		assert.Contains(t, fields[name], says)
	}
}

func TestWhatCouldNotBeShownOrUnderstoodIsRefused(t *testing.T) {
	for _, schema := range []string{
		`[]`, `{"properties": {"a": {"type": "object"}}}`, `{"properties": {"a": {"type": "array"}}}`,
		`{"properties": 1}`,
	} {
		_, err := NewForm("m", json.RawMessage(schema))
		assert.Equal(t, fault.Invalid, fault.CodeOf(err), schema)
	}
	for _, content := range []string{`{"decision": "maybe"}`, `{"decision": "once", "also": 1}`, `"once"`} {
		_, err := Question{}.Read(Accept, json.RawMessage(content))
		assert.Equal(t, fault.Invalid, fault.CodeOf(err), content)
	}
}

func TestATypedAnswerIsToldWithItsQuestion(t *testing.T) {
	form := Form{Fields: []Field{
		{Name: "question_0", Title: "Which port?"}, {Name: "question_0_custom", Title: "In your own words"},
	}}
	assert.Equal(t, "The user answered:\nWhich port? → 8080",
		form.Tell(Answer{Decision: Accept, Content: []byte(`{"question_0_custom": "8080"}`)}))
}
