package trust

import (
	"encoding/json"
	"path/filepath"

	"belay/internal/base/atomicfile"
)

// Answers say, for each folder of another agent that the user was asked about,
// whether its instructions may be sent.
type Answers map[string]bool

func (s Store) answersPath() string { return filepath.Join(filepath.Dir(s.path), "personal.json") }

// Answers returns those given so far. A damaged file holds none, so the user is asked again.
func (s Store) Answers() Answers {
	data, _ := atomicfile.Read(s.answersPath())
	return parseAnswers(data)
}

// Answer records one answer for some folders.
func (s Store) Answer(folders []string, use bool) error {
	return atomicfile.Update(s.answersPath(), func(old []byte) ([]byte, error) {
		answers := parseAnswers(old)
		for _, folder := range folders {
			answers[folder] = use
		}
		return json.MarshalIndent(answers, "", "  ")
	})
}

func parseAnswers(data []byte) Answers {
	var answers Answers
	if json.Unmarshal(data, &answers) != nil || answers == nil {
		return Answers{}
	}
	return answers
}
