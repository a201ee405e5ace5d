import { useEffect, useState } from 'preact/hooks'

/** A large library, loaded when something first needs it. Until then, or if it can't be, that thing is shown as text. */
export function lateLibrary<Library>(load: () => Promise<Library>) {
  let loaded: Library | undefined
  return function useLibrary(isNeeded = true): Library | undefined {
    const [library, setLibrary] = useState(loaded)
    useEffect(() => {
      if (isNeeded && !library)
        load().then(
          (module) => {
            loaded = module
            setLibrary(module)
          },
          () => {},
        )
    }, [isNeeded])
    return library
  }
}
