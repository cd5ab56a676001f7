package userfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
)

// UnmarshalJSON is json.Unmarshal with errors that name no Go type.
func UnmarshalJSON[T any](data []byte, into *T) error {
	err := json.Unmarshal(data, into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be a JSON %.40s", cmp.Or(wrong.Field, "it"), wrong.Value)
	}
	if broken, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("it is not valid JSON at byte %d (%w)", broken.Offset, err)
	}
	return err
}
