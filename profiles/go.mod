module github.com/lifeloop-dev/lifeloop/profiles

go 1.26.0

require github.com/lifeloop-dev/lifeloop/contract v0.2.0
