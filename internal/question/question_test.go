package question

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"belay/internal/fault"
)

func TestTheFirstValidAnswerWins(t *testing.T) {
	open := Question{State: Open}
	_, err := open.Resolve(Answer{Decision: "maybe"})
	assert.Equal(t, fault.Invalid, fault.CodeOf(err))

	answered, err := open.Resolve(Answer{Decision: Once})
	require.NoError(t, err)
	assert.Equal(t, Question{State: Answered, Answer: &Answer{Decision: Once}}, answered)

	for _, q := range []Question{answered, answered.Consume()} {
		again, err := q.Resolve(Answer{Decision: Once})
		require.NoError(t, err)
		assert.Equal(t, q, again)
		_, err = q.Resolve(Answer{Decision: Deny})
		assert.Equal(t, fault.Conflict, fault.CodeOf(err))
	}
}

func TestAWithdrawnQuestionTakesNoAnswer(t *testing.T) {
	_, err := Question{State: Open}.Withdraw().Resolve(Answer{Decision: Once})
	assert.ErrorContains(t, err, "withdrawn")
}
