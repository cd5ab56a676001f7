package extensions

import (
	"context"
	"slices"

	"belay/internal/base/fault"
	"belay/internal/extend/instructions"
	"belay/internal/service/settings"
	"belay/internal/service/view"
)

// Personal lists the instructions that the user wrote for other agents, and
// whether they are sent. It reads none of them.
func (o Extensions) Personal() []view.PersonalRow {
	return view.OfPersonal(instructions.FindPersonal(settings.UserHome()), o.settings.Trust().Answers())
}

// PersonalChoice is the input of Extensions.ChoosePersonal.
type PersonalChoice struct {
	Agents []string `json:"agents" minItems:"1" doc:"claude, codex or both."`
	Use    bool     `json:"use"`
}

// PersonalChoices is its reply.
type PersonalChoices struct {
	Personal []view.PersonalRow `json:"personal"`
}

// ChoosePersonal records whether they may be sent. Sessions that exist see that as drift.
func (o Extensions) ChoosePersonal(_ context.Context, c PersonalChoice) (PersonalChoices, error) {
	if err := o.settings.RequireUser(); err != nil {
		return PersonalChoices{}, err
	}
	found := o.Personal()
	var folders []string
	for _, agent := range c.Agents {
		i := slices.IndexFunc(found, func(row view.PersonalRow) bool { return row.Agent == agent })
		if i < 0 {
			return PersonalChoices{}, fault.New(fault.NotFound,
				"No instructions of yours were found for %q. `belay context personal` lists those that were.", agent)
		}
		folders = append(folders, found[i].Folder)
	}
	err := o.settings.Trust().Answer(folders, c.Use)
	return PersonalChoices{o.Personal()}, err
}
