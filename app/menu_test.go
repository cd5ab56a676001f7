//go:build window

package app

import "testing"

// The palette's key also closes it, so a key that fired twice would show nothing.
func TestTheMenusAndTheirKeysReachThePageOnce(t *testing.T) {
	d := openDesktop(t)
	d.see("Your goals and chats will be listed here.")
	d.run("xdotool", "windowactivate", "--sync", d.window("Belay"))

	d.run("xdotool", "key", "ctrl+k")
	d.see("Type to search every conversation.")
	d.run("xdotool", "type", "diagn")
	d.see("1 result")
	d.screenshot("palette")
	d.run("xdotool", "key", "ctrl+slash")
	d.see("While typing")

	d.run("xdotool", "key", "F10", "Right", "Down", "Down")
	d.screenshot("menu")
	d.run("xdotool", "key", "Return")
	d.see("Nothing needs you.")
}
