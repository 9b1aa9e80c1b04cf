module github.com/lifeloop-dev/lifeloop/cli

go 1.26.0

require (
	github.com/lifeloop-dev/lifeloop/contract v0.2.0
	github.com/lifeloop-dev/lifeloop/fixtures v0.2.0
	github.com/lifeloop-dev/lifeloop/profiles v0.2.0
)
