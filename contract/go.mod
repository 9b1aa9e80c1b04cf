module github.com/lifeloop-dev/lifeloop/contract

go 1.26.0
