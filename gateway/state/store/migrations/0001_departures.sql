CREATE TABLE `departures` (
	`id` integer PRIMARY KEY NOT NULL,
	`at` integer NOT NULL,
	`userId` text NOT NULL,
	`record` text NOT NULL
);
--> statement-breakpoint
ALTER TABLE `credentials` ADD `cloudNotice` integer DEFAULT false NOT NULL;