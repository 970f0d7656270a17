package rubric

// This file is the one source of the rubric's words. The command, the MCP
// server, the schema and docs/reference/score.md all take them from here.

const purpose = "Decide whether a product-adoption message is worth its recipient's attention. " +
	"Not for operational, billing, legal or security notices, which must go out whatever they score."

var instructions = [...]string{
	"Assess the exact draft, for one recipient, as if it arrived at evaluated_at.",
	"List the evidence first. Each item is one fact with its source, when it was seen (not after evaluated_at), " +
		"its kind, and its scope: individual, account, segment, or product for what holds for everyone. " +
		"What the draft itself says or links to is an observed item too.",
	"Every pass, fail and rating cites evidence ids. A pass or a fail needs at least one item that is not an " +
		"inference; with none, the check is unknown.",
	"Anchors 0 and 1 name faults: if one is true, give it. Otherwise give the highest rating whose anchor is true " +
		"in full, and in doubt the lower. With no evidence at all, the rating is null.",
	"To improve a result, change the message, the moment or the recipient, or find more evidence. " +
		"Never change only the rating.",
}

var essentialContext = [...]Term{
	{ID: "evaluated_at", Meaning: "When the assessment was made, in RFC 3339."},
	{ID: "recipient_context", Meaning: "Who they are, what they are trying to get done, and how they do it today."},
	{
		ID:      "product_context",
		Meaning: "What the feature does, what it takes to start, and whether they have it or have used it.",
	},
	{
		ID:      "delivery_context",
		Meaning: "The channel, the local time, their consent, the contact limit and the last contact.",
	},
	{ID: "recipient_benefit", Meaning: "What they gain, with facts kept apart from assumptions."},
	{ID: "business_outcome", Meaning: "What the sender gains if they act."},
}

const inference = 3 // its index in evidenceKinds

var evidenceKinds = [...]Term{
	{ID: "observed", Meaning: "A system recorded it: an event, a log, a setting, a test that was run."},
	{ID: "reported", Meaning: "A person said it: a ticket, a call, a survey."},
	{ID: "documented", Meaning: "A document states it: product docs, a contract, a policy."},
	{ID: "inference", Meaning: "Somebody concluded, estimated or predicted it."},
}

var checks = [checkCount]Check{
	{
		ID:       "claims_supported",
		Question: "Is every factual statement in the draft backed by evidence?",
		SettledBy: "A record or document for each number, each statement about the recipient and each promise " +
			"about the product.",
		Pass: "Each claim matches an item, and any estimate is worded as one.",
		Fail: "An item contradicts a claim, or the draft states as fact more than the item shows. " +
			"A claim with no item at all is unknown.",
	},
	{
		ID:        "recipient_eligible",
		Question:  "Can this person do what the draft asks?",
		SettledBy: "Their current plan, role, region and platform, against what the feature requires.",
		Pass:      "They meet every requirement, or the draft says what they lack and they can get it themselves.",
		Fail:      "They lack a requirement that the draft hides or that they cannot get.",
	},
	{
		ID:        "action_still_needed",
		Question:  "Is what the draft asks for still undone?",
		SettledBy: "Their usage or task state, read within the last day.",
		Pass:      "They have not done it, declined it or solved the problem another way.",
		Fail:      "They have done it, declined it, or no longer have the problem.",
	},
	{
		ID:        DeliveryAllowed,
		Question:  "May this kind of message go to them on this channel?",
		SettledBy: "Their consent and preference settings, and any suppression list.",
		Pass:      "The settings allow this kind on this channel, and nothing suppresses it.",
		Fail:      "They opted out, never gave a consent that is required, or are suppressed.",
	},
	{
		ID:        ContactWindowClear,
		Question:  "Would sending now respect the contact limits?",
		SettledBy: "The contact log, against the sender's frequency limit and quiet hours.",
		Pass:      "One more message stays within the limit and outside quiet hours, or the sender's rules set none.",
		Fail:      "It would break the limit or arrive in quiet hours.",
	},
}

var dimensions = [dimensionCount]Dimension{
	{
		ID:           "recipient_value",
		Question:     "How much better off are they if they act?",
		BelowMinimum: Hold,
		Anchors: [...]string{
			"Only the sender gains, or acting costs them more than it returns.",
			"The gain is generic: the packet names no task of theirs that it helps.",
			"It helps a task of theirs, but the gain is only inferred, or is slight: worth under five minutes a month.",
			"It cuts a cost or serves a goal that was observed or reported, and the gain is more than slight.",
			"It removes most of a cost, or meets a goal, that has a figure on record, is more than slight, and " +
				"recurs or is their stated priority.",
		},
	},
	{
		ID:           "relevance",
		Question:     "How sure is it that this person has the need?",
		BelowMinimum: Hold,
		Anchors: [...]string{
			"They said that they lack the need, or their situation rules it out. Mere lack of use does not count.",
			"Nothing links them to the need beyond being a user.",
			"Their segment or account has the need, or it is inferred; nothing they did or said shows it.",
			"One thing that they themselves did or said shows the need.",
			"They showed the need repeatedly, or both did and said so, and the draft refers to it.",
		},
	},
	{
		ID:           "timing",
		Question:     "Why now?",
		BelowMinimum: Hold,
		Anchors: [...]string{
			"The chance has passed, or it would interrupt something urgent.",
			"The need is dormant: no sign of it in their last 30 days, and no occasion in their next 30.",
			"The need showed in their last 30 days, or has an occasion in their next 30.",
			"The need showed in their last 7 days, or has an occasion in their next 7. " +
				"A launch is the sender's occasion, not theirs.",
			"They are at the task now, or are known to start it within the hour, and can use the help at once.",
		},
	},
	{
		ID:           "actionability",
		Question:     "How easily can they take the next step from the draft alone?",
		BelowMinimum: Revise,
		Anchors: [...]string{
			"There is no next step, or it does not work.",
			"The step is vague, or several compete.",
			"There is one clear step, but they must find the way or meet setup that the draft omits: something to " +
				"install, connect, buy or ask for.",
			"There is one clear step with a link or exact directions, and any setup is stated.",
			"There is one step, its link opens at the task itself with no setup, and it was checked against their " +
				"account or data.",
		},
	},
	{
		ID:           "business_fit",
		Question:     "Does their success serve a goal of the sender?",
		BelowMinimum: Hold,
		Anchors: [...]string{
			"It works against the sender's goals, or pays only if the recipient loses.",
			"The only outcome that the sender names is attention: opens, clicks or visits.",
			"The outcome is real use of the product, with no stated link to a business goal.",
			"Real use is linked to a named goal, such as renewal, by reasoning.",
			"Real use is linked to a named goal by results measured on this customer or similar ones.",
		},
	},
}
