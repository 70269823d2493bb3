import { Button, SimpleGrid, Skeleton, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";

import { fileRequest } from "@/api/client";
import type { Schemas } from "@/api/types";
import { Failure } from "@/shared/components/query-view";
import { Section } from "@/shared/components/section";
import { save } from "@/shared/export/save";

import { Download } from "./download";
import classes from "./publish.module.css";
import { addressOf, type PaperQuery } from "./query";

// A screen is read from further away than a page.
const MAGNIFICATION = 1.5;

interface Props {
  figures: Schemas["PaperFigure"][];
  table: string;
  query: PaperQuery;
}

export function Figures({ figures, table, query }: Props) {
  return (
    <SimpleGrid cols={{ base: 1, md: query.width === "column" ? 2 : 1 }} spacing="lg">
      {figures.map(({ name, title, caption, latex, width_mm, height_mm, refusal }) => {
        const address = (format: string) => addressOf("figure", query, { figure: name, format });
        const file = `${table}-${name}`;
        const downloads = (
          <>
            {["pdf", "svg", "png"].map((format) => (
              <Download key={format} address={address(format)} name={file} extension={format}>
                {format.toUpperCase()}
              </Download>
            ))}
            <Button variant="light" size="xs" onClick={() => save(latex, file, "tex")}>
              LaTeX caption
            </Button>
          </>
        );
        return (
          <Section withoutExport key={name} title={title} actions={!refusal && downloads}>
            {refusal ? (
              <Text size="sm">This figure would not be legible: {refusal}.</Text>
            ) : (
              <figure className={classes.figure} style={{ width: `${width_mm * MAGNIFICATION}mm` }}>
                <Preview
                  key={address("svg")}
                  src={address("svg")}
                  title={title}
                  ratio={width_mm / height_mm}
                />
                <figcaption>{caption}</figcaption>
              </figure>
            )}
          </Section>
        );
      })}
    </SimpleGrid>
  );
}

/** It holds its place while the server draws. An image's own request would carry no access key. */
function Preview({ src, title, ratio }: { src: string; title: string; ratio: number }) {
  const { data, error, isPending } = useQuery({
    queryKey: ["paper-figure", src],
    queryFn: async () => (await fileRequest(src)).text(),
    gcTime: 0,
    refetchOnWindowFocus: false,
  });
  if (error) return <Failure title="The figure was not drawn" error={error} />;
  return (
    <Skeleton visible={isPending} mb={8}>
      <img
        src={data && `data:image/svg+xml,${encodeURIComponent(data)}`}
        alt={`${title}, as a dot plot of the table's figures`}
        style={{ aspectRatio: ratio }}
      />
    </Skeleton>
  );
}
