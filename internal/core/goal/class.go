package goal

import (
	"regexp"
	"sync"

	"belay/internal/base/text"
)

// Class is the size of a task. It sets the round limit, and nothing else.
type Class string

// The classes.
const (
	Simple   Class = "simple"
	Write    Class = "write"
	Research Class = "research"
)

var classRounds = map[Class]int{Simple: 10, Write: 20, Research: 40}

// Rounds returns the class's round limit.
func (c Class) Rounds() int { return classRounds[c] }

// cues returns a matcher for whole English words, and for Chinese phrases, which
// no spaces set apart.
func cues(english, chinese string) func() *regexp.Regexp {
	return text.LazyRegexp(`(?i)\b(?:` + english + `)\b|` + chinese)
}

var (
	researchCues = cues(
		`root[ -]causes?|thorough(?:ly)?|exhaustive(?:ly)?|systematic(?:ally)?|comprehensive(?:ly)?|in[ -]depth|deep[ -]dive|`+
			`investigat(?:e|ing|ion)|research|get to the bottom|long[ -](?:term|horizon)|keep (?:digging|going|trying) until|as long as it takes`,
		`根因|根本原因|根源|彻底|徹底|深入|系统性|系统地|全面|详尽|调研|调查|調查|研究|排查|长期|持续(?:优化|追踪|跟进)`,
	)
	// The path of an archived research task stands for that task.
	archiveCue = text.LazyRegexp(`\.reasonix[/\\]autoresearch[/\\]`)
	faultCues  = cues(
		`bugs?|fail(?:s|ed|ing|ures?)?|crash(?:es|ed|ing)?|broken|breaks|errors?|exceptions?|panic(?:s|ked)?|hangs?|leaks?|flaky|regress(?:ed|ions?)|`+
			`wrong|incorrect(?:ly)?|too slow|times out|(?:does|do|is|are)(?:n['’]t| not) work(?:ing)?|no longer`,
		`报错|報錯|出错|错误|錯誤|失败|失敗|崩溃|崩潰|闪退|异常|卡死|泄漏|不工作|不生效|无法|不能用|坏了|不对`,
	)
	changeCues = cues(
		`fix(?:es|ing)?|repair|add|implement|create|write|rewrite|build|make|change|modify|edit|update|upgrade|bump|migrate|move|port|convert|`+
			`refactor|rename|replace|remove|delete|drop|split|merge|extract|optimi[sz]e|improve|speed up|reduce|clean up|support|enable|disable|`+
			`integrate|install|set up|configure|translate|generate|patch|resolve|solve|handle|finish|complete|correct|revert|ship`,
		`修复|修復|修改|修正|添加|新增|增加|实现|實現|创建|建立|编写|写|重构|重構|重命名|改|替换|删除|刪除|移除|迁移|升级|更新|优化|優化|支持|接入|解决|生成|翻译|完成`,
	)
	// An objective that opens like this asks for words, whatever it mentions.
	questionCues = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(
			`(?i)^\s*(?:please\s+)?(?:(?:explain|describe|summari[sz]e|list|show|tell|what|where|which|who|how (?:does|do|is|are|many))\b|请?(?:解释|说明|总结|列出|介绍|什么是))`,
		)
	})
	thenChangeCues = cues(`(?:and|then) (?:fix|add|update|change|remove|implement|write)`, `(?:并|然后|再)(?:修|添加|改|删|实现)`)
)

// Classify sizes a task from its objective, in English or Chinese.
func Classify(objective string) Class {
	switch {
	case archiveCue().MatchString(objective), researchCues().MatchString(objective):
		return Research
	case questionCues().MatchString(objective) && !thenChangeCues().MatchString(objective):
		return Simple
	case changeCues().MatchString(objective), faultCues().MatchString(objective):
		return Write
	default:
		return Simple
	}
}
