package engine

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"belay/internal/view"
	"belay/internal/workspace"
)

const maxSubfolders = 500

// FolderQuery is the input of InspectFolder.
type FolderQuery struct {
	Path string `query:"path" doc:"Default: the user's home folder."`
}

// Folder is a folder that could be a workspace.
type Folder struct {
	view.Workspace
	SuggestedChecks []string         `json:"suggested_checks"`
	Parent          string           `json:"parent,omitempty"`
	Subfolders      []view.Workspace `json:"subfolders" doc:"Those not hidden, up to 500, for choosing a folder without a native dialog."`
}

// InspectFolder looks at a folder. It runs nothing that the folder contains.
func InspectFolder(ctx context.Context, q FolderQuery) (Folder, error) {
	dir, err := workspace.Resolve(cmp.Or(q.Path, "~"))
	if err != nil {
		return Folder{}, err
	}
	folder := Folder{
		Workspace:       view.Workspace{Path: dir, Name: filepath.Base(dir)},
		SuggestedChecks: workspace.SuggestChecks(dir), Subfolders: []view.Workspace{},
	}
	if git := workspace.GitState(ctx, dir); git != nil {
		folder.Branch = git.Branch
	}
	if parent := filepath.Dir(dir); parent != dir {
		folder.Parent = parent
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && len(folder.Subfolders) < maxSubfolders {
			folder.Subfolders = append(folder.Subfolders, view.Workspace{Path: filepath.Join(dir, entry.Name()), Name: entry.Name()})
		}
	}
	return folder, err
}
