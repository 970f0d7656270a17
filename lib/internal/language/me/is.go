package me

import who "github.com/judge/judge/lib/internal/people"

// Known reports whether the user has said who they are.
func (n Names) Known() bool { return len(n.whole) > 0 }

// Is reports whether a person is me.
func (n Names) Is(p who.Person) bool { return n.is(p.Name + " <" + p.Address + ">") }
