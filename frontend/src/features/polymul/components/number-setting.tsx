import { NumberInput } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { useState } from "react";

import { useUrlState } from "@/shared/lib/url-state";

/** A whole number that is kept in the address, under `name`, once the typing pauses. */
export function NumberSetting({
  name,
  label,
  usual,
}: {
  name: string;
  label: string;
  usual: number;
}) {
  const [params, update] = useUrlState();
  const keep = useDebouncedCallback((value: number | string) => update({ [name]: value }), 300);
  const inUse = params.get(name);
  const [field, setField] = useState<{ inUse: string | null; text: number | string }>({
    inUse,
    text: inUse ?? usual,
  });
  // Back and the menu change the address too. A field that was just emptied stays empty.
  if (field.inUse !== inUse) setField({ inUse, text: inUse ?? (field.text === "" ? "" : usual) });
  return (
    <NumberInput
      label={label}
      w={Math.max(130, 7.3 * label.length)}
      allowDecimal={false}
      allowNegative={false}
      placeholder={String(usual)}
      value={field.text}
      onChange={(text) => {
        // Leaving the field reports its value again, which would undo a quick click on the menu.
        if (String(text) === String(field.text)) return;
        setField({ inUse, text });
        keep(text);
      }}
    />
  );
}
