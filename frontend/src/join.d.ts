// Joining objects gives "[object Object]". The linter sees that only where it can work out the type, which it
// cannot for the API's. With this overload, the type checker refuses to use the result as text.
interface Array<T> {
  join(this: (T & object)[] & Record<string, unknown>[], separator?: string): unknown;
}
